"""Pull requests, review threads and issues, from an export or from the API."""
