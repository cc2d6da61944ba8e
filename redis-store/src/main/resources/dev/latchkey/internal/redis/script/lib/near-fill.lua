-- The first half of near-read.lua, which says what the reply is. Reading a live entry that nobody
-- claims, with no access expiry, changes only its mark. So that ends here, before the libraries that
-- follow are set up.
local onAccess = struct.unpack('>d', ARGV[2])

local function markAndAnswer(entry)
  if not entry.near and not entry.foreign and entry.deadline > now then
    entry.near = true
    entry.near = call('SETRANGE', entry.name, '0', header(entry)) > 0 -- See no-writes.lua.
  end
  return {notes, now, entry.version, entry.deadline, valueOf(entry), entry.near and 1 or 0,
      entry.fixed, entry.ceiling or NEVER}
end

if onAccess == KEEP and not claimOfArgument and not reindex then
  local entry = readEntry(ARGV[3])
  if entry.version and not entry.foreign and entry.version >= cleared and entry.deadline > now then
    return markAndAnswer(entry)
  end
end

