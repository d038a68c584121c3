"""The built-in grounded world: invented creatures, drawn and described from hidden attributes."""
