-- Voids every hold that began on an absent key: open() compares each with this version.
local _, version = nextVersion()
call('HSET', STATE, 'emptied', version)
return {notes, DONE}
