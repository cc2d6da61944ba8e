-- Applies access expiry for a hit in a near cache. That was a while ago, so it never shortens a life.
local lifetime = struct.unpack('>d', ARGV[2])
local entry = open(ARGV[3])
if entry.version and after(lifetime) > entry.deadline then
  applyAccess(entry, lifetime)
end
close(entry)
return {notes}
