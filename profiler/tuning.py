"""The constants that tune detection, each with what it trades off. docs/method.md says how they work together."""

from datetime import timedelta

# Sensitivity. Larger budgets and smaller sizes catch more, and raise more false alarms.
FALSE_ALARM_BUDGET = {"low": 1e-5, "normal": 1e-3, "high": 1e-2}  # a day, for each of rows, values and nulls
SIZE_FACTOR = {"low": 1.5, "normal": 1.0, "high": 0.5}  # scales each of the smallest changes
SIZE_PARTS = 3  # the typical value gets one such part of the values' budget, since it catches most
VIEW_PARTS = 100  # and each other view one of these, since their tails are heavier than normal noise's
MIN_ROWS_CHANGE = 0.2  # less would be an ordinary slow day
MIN_VALUE_CHANGE = 0.25  # of a measure or a text's length; less would be a change in the mix of rows
MIN_NULL_RISE, MIN_NULL_ANGLE = 0.02, 0.075  # the angle is on the arcsine scale: 5% to 9%, or 50% to 57%
MIN_SHARE_RISE, MIN_SHARE_ANGLE = 0.05, 0.2  # zeros and negatives swing more: 0% to 4%, or 20% to 38%
NOTABLE_SHARE = 0.01  # of rows: fewer first nulls, blank keys or new labels are strays

# Severity. Lower values stop more pipelines, for faults and for real events alike.
GROSS_RATIO = 1.8  # about half or double
GROSS_ROWS = 10  # a small table halves by luck
GROSS_NULL_RISE, GROSS_SHARE_RISE = 0.3, 0.5  # zeros are more often real than nulls are
GROSS_NEGATIVES = 0.9  # fewer may be a cold day or a bad one
CLEAR_BANDS = 1.5  # so far out, a count is not noise and a move is not excused by peers
FAR_BANDS = 2.0  # the same for measures, whose tails are heavier; no alarm budget holds these back
BEYOND_DOUBT = 20  # a factor that no holiday or noisy past excuses, and that may be any unit or currency
HABIT = 3  # earlier lapses; more tolerates a flaky feed for longer before it stops being news
DEAD_AFTER = timedelta(days=30)  # an error left so long stops nothing more; sooner would let outages pass

# Enough to go by. Higher values are blind to small tables, and lower ones take luck for a fault.
SEVERAL = 5  # rows or values that are not one stray
ENOUGH_FOR_A_SPREAD, ENOUGH_TEXTS = 10, 20  # values for a spread, and texts for an average length
MANY = 30  # rows or values whose average, or whose absence, is no luck
ENOUGH_FOR_A_TAIL = 100  # values, for a wider spread to count without a large one among them
NEVER_NULL_ROWS = 500  # without a null, that show a column to be required
FIRST_NULL_LUCK = 0.1  # generous, since a column has its first nulls only once
NEARLY_ALL = 0.9  # missing, for an outage; less would keep a raised rate from being learned
VANISHED_LOG_CHANCE = -20.0  # far beyond the budget, since the rows of one label come in bursts

# Memory. Longer is steadier, and slower to start and to follow a real change.
WARM_UP, COARSE_WARM_UP = {"hour": 14 * 24, "day": 14, "week": 8}, 6  # partitions that are not judged
SHIFT_LENGTH, COARSE_SHIFT_LENGTH = {"hour": 72, "day": 7}, 3  # partitions until a change is the new normal
MILD_SHIFT = 2.0  # smallest changes: a shift under this is learned in about half the time
UNDO_FOR = 5  # shift lengths in which a return to the old level is no new change
HABIT_WARM_UPS = 13  # half a year of days, in which past alarms make a new one less of a surprise
LAPSE_DAYS = 60  # in which past gaps do
NULL_RATE_DAYS = 90  # over which a rare hit's rate is pooled
DEFAULT_WINDOW = timedelta(days=3)  # for which a finding stays active: it outlasts a weekend

# Smoothers. Higher rates follow a change sooner, and chase noise.
PACES = ((0.04, 0.0), (0.15, 0.005), (0.45, 0.02), (0.9, 0.15))  # (level, trend), from still to a running total
SEASON_RATE, LOSS_RATE, VARIANCE_RATE, NOISE_CLASS_RATE = 0.15, 0.03, 0.025, 0.03
TREND_DAMPING = 0.95  # nearer 1 follows growth, and overshoots a turn
BLEND_SHARPNESS = 6  # higher trusts the best smoother alone, and jumps between them
LASTING_GROWTH = 0.04  # a partition: a faster opening is a launch, and will not go on
CREDIBLE_LOSS = 2.0  # times the best smoother's; higher lets worse forecasts excuse a value
ORDINARY = 2.5  # standard deviations that are learned from; higher lets faults into the baseline

# Bands. Wider ones raise fewer false alarms, and miss more.
OPENING_DEGREES = 6  # of freedom that the warm-up's variance is worth; fewer widens young bands
LONGEST_IDLE = 30  # partitions without learning over which a wandering series' band grows
TAIL_MARGIN, TAIL_RANK = 1.4, 3  # a band reaches so far beyond that past error, so two faults widen nothing
TAIL_CAP = 1.5  # bands: however wild the past, a gross fault is still flagged
TAIL_HALF_LIFE_DAYS = 365  # shorter forgets last winter's storms
BURST_ANGLE = 0.35  # how far recurring bursts may widen the band of a share that is otherwise still
STAY = 2.0  # standard deviations that keep a run of flags going; higher splits one fault into several
STEADY_WANDER = 0.1  # below this a series has a level to stay away from; higher holds random walks to one
TOLERATED_ALARMS, ALARM_STEP = 2, 1.1  # after more borderline alarms, a new one must outdo them by this factor

# Peers. Heeding them more finds smaller lone moves, and mistakes loose fits for faults.
PEERS, MOST_PEER_SERIES = 3, 100  # comparing each with each grows quadratically
PEER_CLIP, PEER_RIDGE = 3.5, 0.03  # keep past faults and near twins from steering the fit
PEER_GAIN = 0.25  # of the variance, for the peers to be worth heeding
PEER_LIMIT = 1.1  # times the limit: a second look at the same values must not double the false alarms
PEER_SHARED = 1.3  # sharpened bands, within which a move is put down to what moved the rest
PEER_FAMILIAR = 7.0  # standard deviations of a companion, beyond which the fit says nothing
PEER_OWN_SURPRISE = 0.5  # standard deviations that a measure must itself have moved

# Measures. Higher values excuse more heavy tails and cold days, and more faults.
FURTHER = 4.5  # times the usual largest value, for a partition to hold outliers
RECORD = 10.0  # times the third largest value seen, for one row to be an alarm
ONE_ROW_EFFECT = 3.0  # smallest changes that it must also move the average by
MIX_SURPRISE = 2.0  # standard deviations of the spread, from which a borderline typical value is a change of mix
JOINT_RELIEF = 2.3  # standard deviations less that a spread and an average each need when they rise together
JOINT_RISE = 4.5  # smallest changes that the average must then rise by
ONE_ROW_SHARE = 0.9  # of a rise in the variance, from which it is the largest value's alone
LEAP = 4.0  # usual steps, within which a measure near zero has only drifted
MOST_REPEATS = 0.05  # of past partitions; higher calls columns frozen that often rest

# Slow faults. Lower values see a leak sooner, and take a first season for one.
MIN_ROWS_DRIFT, MIN_VALUE_DRIFT, MIN_NULL_DRIFT = 0.25, 0.25, 0.12  # in logarithms, and on the arcsine scale
DRIFT_STEPS = (1, 2, 4)  # weeks, or coarser partitions, in each of a drift's four steps
DRIFT_PAST = 8  # the same, before it began, that show the series to have had a level
DRIFT_MARGIN = 3.0  # times the furthest that the series had gone in as long
DRIFT_EVENNESS = 0.1  # of the whole, that each step must make; less would take a level shift for a drift

# Before a baseline can judge. Fewer partitions speak sooner, and know less of what is normal.
FEWEST_EARLIER, MOST_EARLIER = 3, 100  # whole partitions to compare with; the most takes in a quarter's end
EARLY_STEADY = 1.5  # the fullest over the emptiest of them, for rows to be judged

# Contents: segments, text, the mix of values, clocks and copies. Reading more costs time, and sees rarer faults.
CONTENT_PARTITIONS = 120  # the newest, unless --history is given; enough for every memory below
SEGMENT_ROWS = 1_000_000  # segments are followed further back, as far as so many rows
SAMPLED_CELLS, SAMPLED_ROWS = 3000, (40, 300)  # of a partition; and the fewest and most rows that this comes to
TELLING_ROWS = 400  # more trusts large partitions, whose rows come in bursts, to be independent draws

# Jumps in the share of some kind of row. Lower values see smaller faults, and take real bursts for faults.
CONTENT_PARTS = 300  # series that each column counts as, in the budget
FEWEST_IN_A_SURGE, FAINT_SURGE = 3, 3.0  # rows and standard deviations, under which a jump counts for nothing
UNKNOWN_SHARE = 0.002  # of past rows; a kind that had more is rare, and from NOTABLE_SHARE on it is established
MIN_NOVEL_SHARE, MIN_RARE_SHARE = 0.02, 0.08  # rises, of a kind that was unknown and of one that was rare
MIN_MIX_ANGLE = 0.15  # of an established one: 2% to 8%, 10% to 21%, or 50% to 65%
MIX_CAUTION = 1.5  # times the limit, for those; real events move them most
BURST_CAUTION = 1.3  # the same, for what one burst of real rows can bring about
MIN_PILE = 0.22  # where values come in bursts; less may be one large order
MIN_COPIES = 0.085  # of rows; fewer may be one order that was entered twice
LUCKY_SWING = 2.0  # standard deviations that a kind's past jumps may reach before its new ones are scaled down
TAIL_WARM_UPS = 6  # twelve weeks of days, in which past jumps make a new one less of a surprise
SURGE_RANK, PARTITIONS_A_RANK = 5, 16  # the past jump that counts: one further down for so many partitions
SURGE_TAIL_MARGIN = 1.5  # times that jump, among like kinds
MIN_CLOCK_SHIFT = 2  # hours; one may be daylight saving
MOST_HOLES = 0.2  # of a sequence of ids, for it to count as dense

# Segments. Lower values watch smaller and less regular ones, whose own ups and downs then raise alarms.
DEPENDABLE = 0.65  # of recent partitions that have its rows; weekdays alone are 0.71
SURE_STOP = 1.7  # times the limit, for an absence to be an error
MIN_SEGMENT_FACTOR = 1.8  # in its share or its values
FEW_FOR_A_SEGMENT = 20  # rows a partition; with fewer, it takes twice the share for a stop to be an outage
RARE_IN_SEGMENTS = 0.1  # of all values, for a segment of zeros or negatives to be news
ENOUGH_FOR_A_SEGMENT = 12  # values in a partition
SEGMENT_NOISE, SEGMENT_SPREAD = 0.05, 2.0  # the least noise in its logarithms, and the most growth in their variance

# Gaps and recency. Higher counts and longer waits excuse more quiet spells, and more outages.
QUIET_WEEKDAY = 0.3  # of an average day; such a weekday may also do what it did in the last weeks
LONGEST_CLOSURE_DAYS = 3  # a longer run of empty partitions is an outage, and teaches nothing
CLOSURE_VISITS = 8  # of one place in the week, that decide whether it is closed; fewer learns outages
UNFAILING = 7  # empty partitions that luck would have given for each that came, for a feed to need no luck
OFF_DAY = 0.05  # of a busy day's rows: a few so far below it are strays, whose number says nothing
SURPLUS_CHANCE = 0.01  # the least that a surplus counts for beside even counts, since real surges are not rare
SCHEDULED_VARIANCE = 0.1  # of chance's: what varies less is held to its own steadiness
SURE_GAP_CHANCE, SURE_GAP_ROWS = 1e-5, 15  # either makes a gap an error in a table that has had others
BUSY_HOUR_ROWS, HOLE_ROWS, EVENING_ROWS = 9, 12, 7  # due in an hour, a hole and the rest of a day, to be missed
SILENT_HOURS = 3  # that make a feed stale
BETWEEN_LOADS_HOURS = 8  # loads every six hours are common

# The calendar. Less evidence learns a rhythm sooner, and takes repeated faults for one.
WEEKLY_PRECEDENTS = 3  # weeks in a row with the same surprise
WEEKDAY_SURPRISE = 3.3  # standard deviations by which lapses must favour some weekdays
QUIET_SURPRISE, QUIET_DROP = -3.0, -0.07  # a day that may have been a holiday
LONGEST_HOLIDAY_DAYS = 4  # a longer blank says nothing of the country
HOLIDAY_MATCHES, COUNTRY_CHANCE = 3, 0.1  # occasions, and a loose bound on the luck that some country matches as well
BESIDE_A_HOLIDAY = 0.2  # how likely the day before or after is to be quiet, against the holiday itself

# Keys that were inferred. More lenient values stop pipelines for a key that never was one.
KEY_LAPSES, KEY_WORSENING = 2, 10  # it had held if it had so few lapses, or this one is so many times worse
ALL_TWICE = 0.49  # duplicates among rows, from which a load came twice

# Rows that change. Lower values catch smaller bad writes, and mistake the rows that are still changing for one.
WRITES_POOLED = 14  # earlier partitions whose rows are the comparison
WRITES_SURPRISE = 5.0  # standard deviations; high, since the newest writes are no fair sample of the table
WRITES_FACTOR = 8.0  # just under the smallest change of unit
MASS_DELETE, GROSS_DELETE = 0.05, 0.15  # of the table in one day, for a warning and for an error
MIN_COPY_LOSS, GROSS_COPY_LOSS = 0.03, 0.1  # of a snapshot against the one before
WHOLE_LOAD = 0.7  # of all entities, written at once, that make a re-sync
MOST_TIES = 0.1  # of a log's rows that may routinely share their id and time with another
STEADY_RESENDS = 0.3  # resent rows for each new one, beyond a trickle; a log's loader may reread a whole window

# From scan to scan. Lower values report more of the ordinary corrections and swings.
MIN_PAST_CHANGE, MIN_BACKFILL, MIN_SIZE_CHANGE = 0.05, 0.2, 0.1  # of a past partition, or of an untimed table
MIN_OVERWRITTEN_CHANGE = 0.1  # of a whole column's average, where rows are updated every day
GROSS_PAST_LOSS, GROSS_SCAN_ROWS = 0.45, 20  # an error needs both the share and the rows
ROUTINE_MARGIN = 3  # times the earlier changes, within which another is no news
ROUTINE_SCANS, RECENT_STEPS = 7, 60  # that are remembered, of changes to the past and of an untimed table's size
STEPS_FOR_A_BAND, FEWEST_CHANGES = 3, 8  # before an untimed table's size and freshness are judged closely
SIZE_LEARNED_AFTER = timedelta(days=14)  # a new size is then the normal one
PATIENCE = 2.75  # times the longest pause: three missed loads, with room for a scan that starts early

# What must add up. Lower values trust more relations, and take a habit's exceptions for faults.
MOST_ROUNDING = 0.02  # of a typical figure; a wider tolerance would let unrelated columns agree
MOST_STRAYS, STRAY_PARTITION = 0.003, 0.02  # of all rows, and of one partition's, that may break what has held
GROSS_BREAK = 0.3  # of a partition's rows, for an error

# Parents and children. Longer waits raise fewer alarms on rows that are on their way, and speak later.
WAIT_MARGIN = 1.5  # times the delay in which all but one child in 200 came
BORN_WITH = 0.75  # of parents that have children, for those to be taken to be as old as their parent
MOST_CHILDREN = 100  # for each parent; more are facts about a dimension
MIN_CHILDLESS_RISE, MIN_CHILDREN_CHANGE = 0.03, 0.12
PARENT_OVERDUE = timedelta(hours=30)  # a nightly load and its grace, beyond the parent's own lag
STALE_TOGETHER = timedelta(days=1)  # between two tables' last rows, for one cause
