"""The editor in which a mashup is made by pointing and clicking."""
