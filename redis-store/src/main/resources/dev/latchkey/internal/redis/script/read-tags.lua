-- Returns the version of an entry, or 0 if it is absent, and its list of tags.
local entry = open(ARGV[3])
local reply = {notes, isVisible(entry) and entry.version or 0,
    entry.version and entry.tagged and tagListOf(entry.key) or ''}
close(entry)
return reply
