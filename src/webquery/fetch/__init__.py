"""Requests to bytes. Every request of the product passes the one fetcher here."""
