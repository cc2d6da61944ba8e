-- Some puts with the same expiry, and with no condition, token, watch or key class. Their keys and
-- values alternate from ARGV[3] on. Returns for each its version, its deadline and the version that
-- it replaced, or three times 0 if it has to be sent alone, since its key is claimed.
--
-- This does those that lib/overwrite.lua has left.
local write = readWrite()
write.classes = {}
for _, i in ipairs(remaining) do
  local entry, at = open(ARGV[i], --[[unclaimed]] true), (i - 1) / 2 * 3
  write.value = ARGV[i + 1]
  local done = apply(entry, write)
  reply[at - 1], reply[at], reply[at + 1] = done[3], done[4], done[5]
end
return reply
