{{/* Templates, not the crds folder, because Helm never upgrades what is in that folder. */}}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
