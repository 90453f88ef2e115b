"""The dataclasses that the commands return: a module for each command."""
