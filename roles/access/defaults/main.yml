---
access_users: null
access_lifetime: 24h
access_reissue: []
access_server: ""
access_timeout: 60
