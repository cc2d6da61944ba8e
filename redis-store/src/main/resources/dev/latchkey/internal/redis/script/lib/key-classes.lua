-- What a partition knows of the classes in its keys. KeyClassRegistry.java explains the protocol.
--
-- A class is known by its marker: the bytes that precede its fingerprint in a key. Its record is
-- stored, so these names must stay:
--   spared         how many locked entries a walk has had to pass
--   fingerprints   for each of them:
--     seen         when it was last announced
--     ready        until when it may be written with, or 0 if it was never confirmed
--     invalidated  the version of its last put or removal in this partition
--     outdated     the version at which another fingerprint last outdated its loads
--     scanned      the place in the index up to which it has dropped the others' entries, once
--     walked       the score among the contested keys up to which it has done so since
--
-- The contested keys are those created while one of their classes had several fingerprints.
local CONTESTED = prefix .. 'contested'
local classRecords = {}

local function classRecord(marker)
  if not classRecords[marker] then
    local packed = call('HGET', STATE, 'k:' .. marker)
    classRecords[marker] = packed and cmsgpack.unpack(packed) or {spared = 0, fingerprints = {}}
  end
  return classRecords[marker]
end

local function saveClass(marker)
  establish()
  call('HSET', STATE, 'k:' .. marker, cmsgpack.pack(classRecords[marker]))
end

-- Returns what the record has for the fingerprint, after adding it if need be.
local function listFingerprint(record, fingerprint)
  record.fingerprints[fingerprint] = record.fingerprints[fingerprint]
      or {seen = 0, ready = 0, invalidated = 0, outdated = 0, scanned = 0, walked = 0}
  return record.fingerprints[fingerprint]
end

-- For the scripts about one class, which ARGV[3] names. Returns its marker and fingerprint.
local function classArgument()
  return string.sub(ARGV[3], 1, -9), string.sub(ARGV[3], -8)
end

local function hasLapsed(listing)
  return listing.seen + 2 * FINGERPRINT_LEASE < now
end

-- Reads the classes of a script's key, which follow its numbers. Returns what their records have
-- for their fingerprints, by marker, or nil if one of them has to be registered first.
local function readClasses(position)
  local classes = {}
  while position <= #ARGV[2] do
    local marker, fingerprint
    marker, fingerprint, position = struct.unpack('>I4c0c8', ARGV[2], position)
    classes[marker] = classRecord(marker).fingerprints[fingerprint]
    if not classes[marker] or classes[marker].ready <= now then
      return nil
    end
  end
  return classes
end

local function classesOutdatedAt(classes)
  local version = 0
  for _, own in pairs(classes) do
    version = max(version, own.outdated)
  end
  return version
end

local function isContested(classes)
  for marker in pairs(classes) do
    local fingerprints = classRecord(marker).fingerprints
    if next(fingerprints, (next(fingerprints))) then
      return true
    end
  end
  return false
end

-- Notes a put or removal. Returns whether any of the classes has another fingerprint too.
local function noteInvalidation(classes)
  for marker, own in pairs(classes) do
    own.invalidated = counter
    saveClass(marker)
  end
  return isContested(classes)
end

local function noteCreation(entry, classes)
  if isContested(classes) then
    call('ZADD', CONTESTED, digits(entry.version), entry.key)
  end
end

-- The lock that made walks pass an entry has ended, so the next ones must come back to it.
local function endSparing(entry)
  for marker in pairs(entry.claim.spared) do
    classRecord(marker).spared = classRecord(marker).spared - 1
    saveClass(marker)
  end
  if entry.version then
    call('ZADD', CONTESTED, digits((nextVersion())), entry.key)
  end
end

