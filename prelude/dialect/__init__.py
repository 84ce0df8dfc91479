"""What every dialect has, whatever its front end."""
