---
rotate_encryption_key_timeout: 300
