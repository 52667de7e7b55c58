-- Entries, blobs and serial turns, as sqlite.py and turns.py keep them. Redis cannot undo half a script, so
-- nothing here may fail: callers check first.

local prefix, call = KEYS[1], redis.call
local GROUP = 'workers'
local JOB = prefix .. 'job' -- hash: format, uid, identity, seeding, counters, the export's winner
local ENTRIES = prefix .. 'entries' -- hash: id -> record, for unfinished and failed entries
local RANKS = prefix .. 'ranks' -- hash: id -> rank
local WAITING = prefix .. 'waiting' -- sorted set: ids by rank; a stream alone would crawl breadth first
local RUNNING = prefix .. 'running' -- stream: a message is an entry's ticket, pending with the worker that has it
local HELD = prefix .. 'held:' -- a set of ids for each gate
local FAILED, REPORTS = prefix .. 'failed', prefix .. 'reports' -- lists, side by side
local OPEN, TURNS = prefix .. 'open_groups', prefix .. 'turns'
local CLAIMS, MARKS, ITEMS = prefix .. 'claims', prefix .. 'marks', prefix .. 'items'
local ITEM_KEYS, MEMOS = prefix .. 'item_keys', prefix .. 'memos'
local NOTES = prefix .. 'notes' -- hash: name -> value
local RESERVED = prefix .. 'reserved:' -- for each item key, the entry that is delivering it; it lasts for a lease
local BLOBS, BLOB_USES, BLOB_NEEDS = prefix .. 'blobs', prefix .. 'blob_uses', prefix .. 'blob_needs'

local function given(value)
  return value ~= cjson.null and value
end

local function parse(record)
  local head = cjson.decode(record:sub(1, record:find('\n', 1, true) - 1))
  return {id = head[1], needs = head[2], once = given(head[3]), groups = head[4], after = given(head[5]), record = record}
end

local function claim(key, id)
  return call('HSETNX', CLAIMS, key, id) == 1 or call('HGET', CLAIMS, key) == id
end

local function extend(list, more)
  for _, value in ipairs(more) do list[#list + 1] = value end
  return list
end

-- `offered` maps a key to the index of the blob's data in ARGV, and its needs.
local function retain(keys, offered)
  local pending = extend({}, keys)
  while #pending > 0 do
    local key = table.remove(pending)
    if call('HINCRBY', BLOB_USES, key, 1) == 1 then
      local index, needs = unpack(offered[key])
      call('HSET', BLOBS, key, ARGV[index])
      call('HSET', BLOB_NEEDS, key, cjson.encode(needs))
      extend(pending, needs)
    end
  end
end

local function release(keys)
  local pending = extend({}, keys)
  while #pending > 0 do
    local key = table.remove(pending)
    if call('HINCRBY', BLOB_USES, key, -1) == 0 then
      extend(pending, cjson.decode(call('HGET', BLOB_NEEDS, key)))
      for _, hash in ipairs({BLOBS, BLOB_USES, BLOB_NEEDS}) do call('HDEL', hash, key) end
    end
  end
end

local function wait(id)
  call('ZADD', WAITING, call('HGET', RANKS, id), id)
end

local function join_groups(entry)
  for _, name in ipairs(entry.groups) do call('HINCRBY', OPEN, name, 1) end
end

local function leave_groups(entry)
  for _, name in ipairs(entry.groups) do
    if call('HINCRBY', OPEN, name, -1) == 0 then
      call('HDEL', OPEN, name)
      for _, id in ipairs(call('SMEMBERS', HELD .. name)) do wait(id) end
      call('DEL', HELD .. name)
    end
  end
end

local function nearest_open(name, known)
  local passed = {}
  while name and known[name] == nil do
    if call('HEXISTS', OPEN, name) == 1 then
      known[name] = name
    else
      known[name] = false
      passed[#passed + 1] = name
      name = call('HGET', TURNS, name)
    end
  end
  local found = name and known[name]
  for _, each in ipairs(passed) do known[each] = found end
  return found
end

-- Stores the records ARGV[first..last] that are not dropped, with ranks from `top` down, and returns them.
local function add(first, last, top, inherited, offered)
  local kept, is_inherited = {}, {}
  for _, name in ipairs(inherited) do is_inherited[name] = true end
  for index = first, last do
    local entry = parse(ARGV[index])
    local turn = entry.groups[#entry.groups]
    if entry.after and turn and not is_inherited[turn] then call('HSETNX', TURNS, turn, entry.after) end
    if not entry.once or claim(entry.once, entry.id) then
      call('HSET', ENTRIES, entry.id, entry.record)
      call('HSET', RANKS, entry.id, top - (index - first))
      retain(entry.needs, offered)
      join_groups(entry)
      kept[#kept + 1] = entry
    end
  end
  return kept
end

-- Lets each entry wait or holds it back. Returns whether the heir may run.
local function place(entries, heir, again)
  local inherits, known = false, {}
  for _, entry in ipairs(entries) do
    local gate = nearest_open(entry.after, known)
    for index = again and #entry.groups or 0, 1, -1 do
      gate = gate or nearest_open(call('HGET', TURNS, entry.groups[index]), known)
    end
    if gate then
      call('SADD', HELD .. gate, entry.id)
    elseif entry.id == heir then
      inherits = true
    else
      wait(entry.id)
    end
  end
  return inherits
end

local function put_back_failed()
  local serial = false
  for _, id in ipairs(call('LRANGE', FAILED, 0, -1)) do
    local entry = parse(call('HGET', ENTRIES, id))
    serial = serial or entry.after or #entry.groups > 0
    join_groups(entry)
    wait(id)
  end
  call('DEL', FAILED, REPORTS)
  if serial then
    -- Turns that had ended are open again, so every later one has to queue anew.
    for _, name in ipairs(call('HKEYS', OPEN)) do call('DEL', HELD .. name) end
    call('DEL', WAITING)
    local entries = {}
    for _, id in ipairs(call('HKEYS', ENTRIES)) do
      local entry = parse(call('HGET', ENTRIES, id))
      entry.record = nil
      entries[#entries + 1] = entry
    end
    place(entries, false, true)
  end
end

local function unfinished()
  return call('HLEN', ENTRIES) - call('LLEN', FAILED)
end
