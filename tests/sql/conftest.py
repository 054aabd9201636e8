from support.library import ask, other

__all__ = ["ask", "other"]
