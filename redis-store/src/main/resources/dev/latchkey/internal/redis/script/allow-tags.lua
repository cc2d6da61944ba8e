-- Lets a partition take tags, now that its cache is listed. A removal from the whole namespace did
-- not reach it before, so the last of those stamps every tag. That was at a time of this server's,
-- or if it is 0 at least so long ago, or if that is NEVER there was none.
local time, age = struct.unpack('>dd', ARGV[2])
establish()
call('HSET', STATE, 'tagged', '1')
if age < NEVER then
  -- A watch from before the partition was created counts from just after the floor.
  stampTag('', max(floor + 1, versionAt(time ~= 0 and min(time, now) or now - age)))
end
return {notes}
