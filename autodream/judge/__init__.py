"""The local model: asking it, examining it, and knowing when the machine is free for it."""
