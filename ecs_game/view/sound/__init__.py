"""Playing the sounds that a world asks for."""
