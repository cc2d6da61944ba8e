-- The list of a namespace's caches that have had tags, which is kept like a partition of its own. It
-- is a script so that a full server takes it. A cache's name is in ARGV[3].
--
-- With each name is the time of the last removal before it was listed, which is the last that missed
-- it, or 0. Adding returns whether the name was missing, that time, and how long ago it was.
local step, caches = struct.unpack('>d', ARGV[2]), prefix .. 'caches'
if call('EXISTS', caches) == 0 and call('HDEL', STATE, 'listed') == 1 then
  call('HDEL', STATE, 'firstRemoval') -- The server has evicted the names alone.
end
if step == LISTING_READ then
  call('HSET', STATE, 'removal', digits(now))
  call('HSETNX', STATE, 'firstRemoval', digits(now))
  local since = call('HGET', STATE, 'firstRemoval') + 0
  return {notes, call('HKEYS', caches), max(0, now - since), since}
elseif step == LISTING_DROP then
  call('HDEL', caches, ARGV[3])
  if call('EXISTS', caches) == 0 then
    call('HDEL', STATE, 'listed')
  end
  return {notes}
end
call('HSET', STATE, 'listed', '1')
local wasMissing = call('HSETNX', caches, ARGV[3], call('HGET', STATE, 'removal') or '0')
local missed = call('HGET', caches, ARGV[3]) + 0
return {notes, wasMissing, missed, missed == 0 and NEVER or max(0, now - missed)}
