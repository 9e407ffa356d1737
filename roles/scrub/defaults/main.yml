---
scrub_token_ids: []
scrub_timeout: 30
