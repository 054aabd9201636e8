"""Who answers MENTIONS: the embedded index, and search servers."""
