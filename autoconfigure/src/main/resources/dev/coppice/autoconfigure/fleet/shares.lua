-- Takes one replica's reports, and answers its shares. docs/fleet.md gives the format of what is stored.
--
-- KEYS: a hash for each limit. ARGV: the replica, the number of this call, and then a report in JSON for each key.
--
-- 1. A replica never runs more calls than its record holds: that is the greater of what it reported and what it was
--    granted, and it heeds only the answer to its latest call.
-- 2. A share grows only by permits that no record holds. The plan says what each should get, and is not needed for that.
-- 3. If records may have been lost, all are dropped. For a while, only the permits that replicas report are given out.

local LEASE = 10000
-- For the last permit of a replica that is stopping.
local LAST_LEASE = 1500
-- Within this time, every replica that can reach Redis has reported.
local ROLL_CALL = 2000
-- How long a replica keeps its permit, while there are too few for all.
local TURN = 1500
-- The time to live of a key that has been evicted before. A full cache may evict the keys that expire soonest.
local LONG_LIFE = 365 * 24 * 3600 * 1000

local replica, sequence = ARGV[1], tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function decode(text)
  return text and cjson.decode(text) or nil
end

-- The records whose lease is running, by replica. It deletes the others.
local function live_records(key)
  local fields, records = redis.call('HGETALL', key), {}
  for at = 1, #fields, 2 do
    if string.sub(fields[at], 1, 2) == 'r:' then
      local record = cjson.decode(fields[at + 1])
      if record.expires > now then
        records[string.sub(fields[at], 3)] = record
      else
        redis.call('HDEL', key, fields[at])
      end
    end
  end
  return records
end

-- After a gap, or if this server does not know of an answer that the replica has had.
local function has_lost_track(fleet, record, report)
  if not fleet or now < fleet.heard or now - fleet.heard > ROLL_CALL then
    return true
  elseif record then
    return record.heard < report.heard
  end
  return report.heard > fleet.began and now - report.heard < LEASE
end

local function start_again(key)
  local learning = now + ROLL_CALL
  for _, record in pairs(live_records(key)) do
    learning = math.max(learning, math.min(record.expires, now + LEASE))
  end
  redis.call('DEL', key)
  return { began = now, learning = learning, learnt = 0, held = 0, replicas = 0, planned = 0 }
end

-- The latest override wins, for as long as a replica carries it.
local function note_override(fleet, report)
  local known, carried = fleet.override, report.override
  if carried and not carried.at then
    -- Both estimates are late by one call's delay, and this call may have waited out a freeze.
    local asked = math.min(now - carried.age, report.heard > 0 and report.heard + carried.since or now)
    -- No two may have the same date, and an earlier server's clock may have been ahead.
    local at = known and (known.at == asked or known.at > now) and known.at + 1 or asked
    carried = { total = carried.total, at = at, ends = carried.lasts > 0 and asked + carried.lasts or 0 }
    fleet.planned = 0
  end
  if carried and (not known or carried.at >= known.at) then
    carried.heard = now
    fleet.override = carried
  elseif known and now - known.heard > LEASE then
    fleet.override = nil
  end
end

local function total_of(fleet)
  local override = fleet.override
  if override and override.total > 0 and (override.ends == 0 or now < override.ends) then
    return override.total
  end
  return fleet.total
end

local function permits_of(fleet)
  return now < fleet.learning and math.min(fleet.learnt, total_of(fleet)) or total_of(fleet)
end

-- Who gets a permit that cannot be divided: those in their turn, those that have waited longest for one, those whose
-- turn ended last, and then the idle.
local function in_order(records)
  local members = {}
  for name, record in pairs(records) do
    local rank, since = record.need > 0 and 2 or 4, record.since
    if record.share > 0 then
      rank, since = now - since < TURN and 1 or 3, -since
    end
    members[#members + 1] = { name = name, record = record, place = rank * 1e14 + since, target = 0,
                              need = record.need, wish = record.wish, ceiling = record.ceiling }
  end
  table.sort(members, function(one, other)
    return one.place < other.place or (one.place == other.place and one.name < other.name)
  end)
  return members
end

-- An idle replica keeps a permit for its first call, as long as those come to under a tenth, and less of a large total.
local function reserve_for_the_idle(members, permits)
  local unneeded = permits
  for _, member in ipairs(members) do
    unneeded = unneeded - math.min(member.need, 1)
  end
  local reserve = math.min(math.floor((permits - 1) / 10), math.floor(math.sqrt(permits)), unneeded)
  for _, member in ipairs(members) do
    if reserve > 0 and member.need == 0 and member.ceiling > 0 then
      member.need, reserve = 1, reserve - 1
    end
  end
end

-- Raises the lowest targets first, each as far as its `bound`. It says whether the permits ran out.
local function fill(members, bound, permits)
  local function sum_at(level)
    local sum = 0
    for at = 1, #members do
      local member = members[at]
      local wanted = member[bound] < level and member[bound] or level
      sum = sum + (wanted > member.target and wanted or member.target)
    end
    return sum
  end
  local level, too_high = 0, permits + 2
  while too_high - level > 1 do
    local middle = math.floor((level + too_high) / 2)
    if sum_at(middle) <= permits then
      level = middle
    else
      too_high = middle
    end
  end
  local left = permits - sum_at(level)
  for _, member in ipairs(members) do
    member.target = math.max(member.target, math.min(member[bound], level))
    if left > 0 and member.target == level and member[bound] > level then
      member.target, left = level + 1, left - 1
    end
  end
  return level <= permits
end

-- Sets each record's target by max-min fairness: first for what is needed now, then for what was lately, then the rest.
local function plan(key, fleet, own)
  local records = live_records(key)
  records[replica] = own
  local members = in_order(records)
  fleet.planned, fleet.replicas, fleet.held, fleet.total = now, #members, 0, own.total
  for _, member in ipairs(members) do
    fleet.held = fleet.held + member.record.held
    fleet.total = math.min(fleet.total, member.record.total)
  end
  local permits = permits_of(fleet)
  reserve_for_the_idle(members, permits)
  fleet.scarce = fill(members, 'need', permits)
  if not fleet.scarce and not fill(members, 'wish', permits) then
    fill(members, 'ceiling', permits)
  end
  fleet.wanted = fleet.scarce
  for _, member in ipairs(members) do
    local record = member.record
    fleet.wanted = fleet.wanted or record.share < math.min(record.need, member.target)
    if record.target ~= member.target then
      record.target = member.target
      redis.call('HSET', key, 'r:' .. member.name, cjson.encode(record))
    end
  end
end

local function grant(fleet, own)
  own.target = math.min(own.target, fleet.scarce and math.max(own.need, 1) or own.target, own.ceiling)
  local share = math.min(own.target, own.held + math.max(0, permits_of(fleet) - fleet.held))
  if (share > 0) ~= (own.share > 0) then
    own.since = now
  end
  fleet.held = fleet.held + math.max(0, share - own.held)
  own.share, own.held = share, math.max(share, own.held)
end

local function renew(key, fleet, before, report)
  if has_lost_track(fleet, before, report) then
    fleet, before = start_again(key), nil
  end
  if not before then
    before = { share = report.holds, held = 0, target = report.holds, since = now }
    fleet.replicas = fleet.replicas + 1
    if report.heard > 0 and report.holds > 0 then -- There was a fleet before, and some of it may be cut off.
      fleet.learning = math.max(fleet.learning, fleet.began + LEASE)
    end
  end
  local own = {
    sequence = sequence, heard = now, expires = now + (report.last and LAST_LEASE or LEASE),
    total = report.total, used = report.used, need = report.need, wish = report.wish, ceiling = report.ceiling,
    held = report.holds, share = before.share, target = before.target, since = before.since,
  }
  fleet.heard = now
  fleet.evicted = fleet.evicted or report.evicted or nil
  fleet.total = math.min(fleet.total or own.total, own.total)
  fleet.held = fleet.held + own.held - before.held
  fleet.learnt = fleet.learnt + math.max(0, own.held - before.held)
  note_override(fleet, report)
  if now - fleet.planned >= 5 * math.floor(fleet.replicas / 20) then -- A large fleet plans less often.
    plan(key, fleet, own)
  end
  grant(fleet, own)
  redis.call('HSET', key, 'fleet', cjson.encode(fleet), 'r:' .. replica, cjson.encode(own))
  redis.call('PEXPIRE', key, fleet.evicted and LONG_LIFE or LEASE)
  return fleet, own
end

-- A line of numbers and, if they were asked for, one for each replica.
local function answer(key, fleet, own, lists)
  local override = fleet.override or { total = 0, at = 0, ends = 0 }
  local lines = { table.concat({ own.heard, own.share, own.target, total_of(fleet), fleet.replicas,
      fleet.wanted and 1 or 0, math.max(0, fleet.learning - now),
      override.total, override.at, override.ends, fleet.began }, ' ') }
  for name, record in pairs(lists and live_records(key) or {}) do
    lines[#lines + 1] = table.concat({ name, record.share, record.used, record.need, record.total }, ' ')
  end
  return table.concat(lines, '\n')
end

local answers = {}
for at, key in ipairs(KEYS) do
  local report = cjson.decode(ARGV[at + 2])
  local stored = redis.call('HMGET', key, 'fleet', 'r:' .. replica)
  local fleet, own = decode(stored[1]), decode(stored[2])
  if not (fleet and own and own.sequence >= sequence) then -- A call that was repeated or overtaken changes nothing.
    fleet, own = renew(key, fleet, own, report)
  end
  answers[at] = answer(key, fleet, own, report.lists)
end
return table.concat(answers, '\n\n')
