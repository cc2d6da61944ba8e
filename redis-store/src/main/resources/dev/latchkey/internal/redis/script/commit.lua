-- Puts or deletes, unless the hold is cancelled, and ends the hold.
local write, position = readWrite()
local id, classesAt = struct.unpack('>d', ARGV[2], position)
local entry = open(ARGV[3])
local hold = entry.claim.hold
if not hold or hold.id ~= id then
  return answer(entry, HOLD_LOST)
end
write.isLoad, write.classes = hold.load, readClasses(classesAt)
if not write.classes then
  return answer(entry, UNREGISTERED)
end
local unsure = checkWatch(entry, write)
if unsure then
  return unsure
end

endHold(entry, hold.outer)
if hold.void then
  invalidate(entry, write) -- The cache's writer may have changed the database all the same.
  return answer(entry, CANCELLED)
elseif not hold.absent and not entry.version then
  return answer(entry, HOLD_LOST) -- The server evicted the entry.
end
write.evictAtOnce = hold.outdated
-- Another release may have removed this very key meanwhile. That cancels a load. It would have
-- waited for any other hold, so the write is made and its entry goes afterwards.
if hold.since < classesOutdatedAt(write.classes) and not hold.pinning then
  write.outdated, write.evictAtOnce = write.outdated or hold.load, true
end
-- A removal by tag cannot find the holds that it would cancel, so their commits look for it.
if hold.began and (write.tags ~= '' or entry.tagged) then
  local removed, mayBeRemoved = tagsRemovedAt(entry, write)
  write.outdated = write.outdated or removed > hold.since
      or mayBeRemoved >= hold.began and (hold.load or write.evictable)
end
return apply(entry, write)
