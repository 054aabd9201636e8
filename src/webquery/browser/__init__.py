"""Pages as Chromium has them once their scripts have run."""
