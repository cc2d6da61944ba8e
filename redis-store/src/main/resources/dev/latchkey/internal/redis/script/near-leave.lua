-- Ends a session, under either id that it may have.
if near then
  local id, spareId = struct.unpack('>dd', ARGV[2])
  sessions[digits(id)], sessions[digits(spareId)] = nil, nil
  settle()
end
return {notes}
