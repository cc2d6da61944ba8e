-- A server that may evict any key can have evicted the tags and kept their entries, so there the set
-- is believed only while it has the member 'c'. To get that, a JVM calls this with 0, has index.lua
-- evict each entry whose tags are lost, and calls this again with the number that it got. The member
-- with that number shows that the set was not lost once more meanwhile.
local number, set = struct.unpack('>d', ARGV[2]), prefix .. 'tags'
if number == 0 then
  number = now
  call('ZADD', set, '0', 'm' .. digits(number))
elseif call('ZSCORE', set, 'm' .. digits(number)) then
  call('ZADD', set, '0', 'c')
  call('ZREMRANGEBYLEX', set, '[m', '(n')
  invalidateNear() -- An entry that is gone with its tags may still have copies.
end
return {notes, number}
