"""The part of the strict profile that lives in the API."""
