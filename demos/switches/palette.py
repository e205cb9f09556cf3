"""The demo's colours."""

LIT, ON = "#ffc94d", "#4fd08a"
TEXT, DIM, FILL, DARK = "#e6ebf5", "#7c889e", "#2b3547", "#161c26"
