-- Reads an entry, and applies access expiry if it has the version 'only', or if that is 0.
local onAccess, only, known, withValue = struct.unpack('>dddd', ARGV[2])
local entry = open(ARGV[3])
if (only == 0 or only == entry.version) and applyAccess(entry, onAccess) then
  -- This read sees the entry even if it has just ended its life.
  local value = withValue == 1 and entry.version ~= known and valueOf(entry)
  return answer(entry, DONE, 0, entry.version, entry.deadline, value)
end
return answerWithEntry(entry, DONE, 0, withValue == 1 and entry.version ~= known)
