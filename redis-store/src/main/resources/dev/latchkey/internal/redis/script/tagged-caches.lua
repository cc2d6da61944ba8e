-- The list of a namespace's caches that have had tags, which is kept like a partition of its own. It
-- is a script so that a full server takes it. A cache's name is in ARGV[3].
local step, caches = struct.unpack('>d', ARGV[2]), prefix .. 'caches'
if step == LISTING_READ then
  call('HSET', STATE, 'removal', digits(now))
  call('HSETNX', STATE, 'firstRemoval', digits(now))
  return {notes, call('SMEMBERS', caches), max(0, now - call('HGET', STATE, 'firstRemoval'))}
elseif step == LISTING_DROP then
  call('SREM', caches, ARGV[3])
  return {notes}
end
local removal = tonumber(call('HGET', STATE, 'removal'))
return {notes, call('SADD', caches, ARGV[3]), removal or 0, removal and max(0, now - removal) or NEVER}
