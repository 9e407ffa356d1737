---
discover_timeout: 15
