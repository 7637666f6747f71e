{{/* What a schema cannot say. The controller checks its configuration against the same files/limits.json. */}}
{{- define "guest-drain.checkLimits" }}
{{- $limits := .Files.Get "files/limits.json" | fromJson }}
{{- range $limits.durations }}
{{- $text := include "guest-drain.valueAt" (list $ .value) }}
{{- if $text }}
{{- $ms := include "guest-drain.milliseconds" $text | float64 }}
{{- if lt $ms (include "guest-drain.milliseconds" .min | float64) }}
{{- fail (printf "%s: must be at least %s" .value .min) }}
{{- else if gt $ms (include "guest-drain.milliseconds" .max | float64) }}
{{- fail (printf "%s: must be at most %s" .value .max) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the root context and a path with dots. Prints nothing for a value that is missing, false or empty. */}}
{{- define "guest-drain.valueAt" }}
{{- $value := (first .).Values }}
{{- range splitList "." (last .) }}
{{- $value = index ($value | default dict) . }}
{{- end }}
{{- $value | default "" }}
{{- end }}

{{/* Of a duration that the schema has let through, such as "1h 30m". */}}
{{- define "guest-drain.milliseconds" }}
{{- $units := dict "d" 86400000 "h" 3600000 "m" 60000 "s" 1000 "ms" 1 }}
{{- $sum := 0.0 }}
{{- range regexFindAll "[0-9.]+[a-z]+" (nospace . | lower) -1 }}
{{- $sum = addf $sum (mulf (regexFind "[0-9.]+" .) (index $units (regexFind "[a-z]+" .))) }}
{{- end }}
{{- round $sum 0 }}
{{- end }}
