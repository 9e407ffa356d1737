---
known_faults_accept: []
