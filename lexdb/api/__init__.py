"""The Python API: one method for each command. Heavy imports wait inside the methods that need them."""
