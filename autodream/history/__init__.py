"""Messages, and picking those worth reading."""
