---
# What the end-to-end deploy adds to the sample inventory
