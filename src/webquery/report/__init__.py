"""What an answer lacks: gaps, facts about the site, and completeness counts."""
