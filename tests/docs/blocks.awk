# Writes each fenced block of Markdown pages to PAGE-NUMBER.LANGUAGE in the folder `to`, and the
# rest of each page to PAGE.prose.

FNR == 1 {
  page = FILENAME
  gsub(/.*\/|\.md$/, "", page)
  count = 0
}

/^ *(```|~~~)/ {
  if (block) {
    close(block)
    block = ""
    next
  }
  language = $0
  gsub(/[`~ ]/, "", language)
  block = sprintf("%s/%s-%02d.%s", to, page, ++count, language)
  if (language ~ /^c(pp)?$/) printf "#line %d \"%s\"\n", FNR + 1, FILENAME >block
  next
}

{ print >(block ? block : to "/" page ".prose") }
