-- An inventory with objects, a recursive search, reports and generated rules. It uses the parts of
-- Lua that mixed.lua does, in other code and other shares.
local Item = {}
Item.__index = Item

function Item.new(number)
  local name = string.format("item-%d", number * 37 % 5003)
  return setmetatable({ name = name, count = number % 17, price = number % 89 / 4 }, Item)
end

function Item:worth() return self.count * self.price end

local function ways(amount, coins, from)
  if amount == 0 then return 1 end
  if amount < 0 or from > #coins then return 0 end
  return ways(amount - coins[from], coins, from) + ways(amount, coins, from + 1)
end

local function each(items)
  return coroutine.wrap(function() for i = 1, #items do coroutine.yield(items[i]) end end)
end

local function report(items)
  local worth, names = {}, {}
  for item in each(items) do
    local group = item.name:gsub("%d$", "x")
    worth[group] = (worth[group] or 0) + math.floor(item:worth())
  end
  for name in pairs(worth) do names[#names + 1] = name end
  table.sort(names, function(a, b) return worth[a] < worth[b] or worth[a] == worth[b] and a < b end)
  return #table.concat(names, ",")
end

local function audit(items)
  local flagged = 0
  for i = 1, #items, 15 do
    local rule = load("local item = ... return item.count > " .. i % 13 .. " and item.price < 9")
    if rule(items[i]) then flagged = flagged + 1 end
  end
  return flagged
end

for _ = 1, tonumber(arg[1] or 1) do
  local items = {}
  for number = 1, 30000 do items[number] = Item.new(number) end
  print(report(items), audit(items), ways(180, { 50, 20, 10, 5, 2 }, 1))
end
