---
replace_control_plane_timeout: 300
replace_control_plane_connect_timeout: 15
