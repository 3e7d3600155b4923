class GraphselError(Exception):
    """Bad input or a failed command, with a message meant for the user."""
