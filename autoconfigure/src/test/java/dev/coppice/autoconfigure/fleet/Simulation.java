package dev.coppice.autoconfigure.fleet;

import dev.coppice.autoconfigure.fleet.SharesScript.Call;
import dev.coppice.spi.LimitShare;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/**
 * Real members and the real script, on a real Redis, with a seeded network and a clock that is simulated. Only the
 * callers are a model. Times are milliseconds.
 */
final class Simulation {
    static final int CALL = 100;
    static final String KEY = SharesScript.key("shop", "stock");

    private static final long EPOCH = 1_800_000_000_000L;
    /** The script's clock is its last argument, and its keys do not expire by the real one. */
    private static final String CLOCK = """
            local redis = { call = function(command, ...)
              if command == 'TIME' then return { math.floor(ARGV[#ARGV] / 1000), ARGV[#ARGV] % 1000 * 1000 } end
              if command ~= 'PEXPIRE' then return redis.call(command, ...) end
            end }
            """;

    final Random random;
    final List<Replica> replicas = new ArrayList<>();
    long now;
    long calls;
    /** How often a replica without a share has taken a permit, because it could not reach Redis. */
    int takenInAnOutage;
    boolean down;
    long clockOffset;
    /** The part of the calls, and of the answers, that is lost. As many again come up to three seconds late. */
    double loss;

    private final Jedis redis;
    private final String sha;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::number));
    private long scheduled;
    private long lastCall;
    private int started;
    private int running;
    private int allowed;
    private int mostAllowed;

    Simulation(Jedis redis, long seed) {
        this.redis = redis;
        this.random = new Random(seed);
        redis.flushAll();
        this.sha = redis.scriptLoad(CLOCK + SharesScript.SCRIPT.getScriptAsString());
    }

    Replica add(int total, int callers) {
        Replica replica = new Replica(total, callers);
        replicas.add(replica);
        after(random.nextInt(1000), replica::start);
        return replica;
    }

    /** The calls that are running in all replicas. */
    int running() {
        return running;
    }

    /** The most that could have run at once since this was last asked, had there been callers for each share. */
    int mostAllowed() {
        int most = mostAllowed;
        mostAllowed = allowed;
        return most;
    }

    /** Lets time pass, and answers the fewest calls that ran. */
    int run(long millis) {
        long end = now + millis;
        int fewest = running;
        while (!events.isEmpty() && events.peek().at <= end) {
            Event next = events.remove();
            now = next.at;
            next.action.run();
            fewest = Math.min(fewest, running);
        }
        now = end;
        return fewest;
    }

    void after(long delay, Runnable action) {
        events.add(new Event(now + delay, scheduled++, action));
    }

    private void travel(Runnable arrive) {
        double luck = random.nextDouble();
        if (luck >= loss) {
            after(1 + random.nextInt(luck < 2 * loss ? 3000 : 20), arrive);
        }
    }

    private String execute(Call call) {
        if (now - lastCall > 10_000) {
            redis.del(KEY);
        }
        lastCall = now;
        calls++;
        return (String) redis.evalsha(sha, call.keys(),
                Stream.concat(call.arguments().stream(), Stream.of("" + (EPOCH + clockOffset + now))).toList());
    }

    private record Event(long at, long number, Runnable action) {}

    /** Its callers call again as soon as they can. */
    final class Replica implements LimitShare {
        final Member member;
        final Totals totals;
        int share;
        int ceiling = 1_000_000;
        boolean cutOff;
        /** For how long its next call is held up. */
        long delay;
        private int callers;
        private int inUse;
        private boolean ticking = true;
        private boolean dead;

        private Replica(int total, int callers) {
            this.callers = callers;
            this.member = new Member(() -> "replica " + started++, List.of(new Lease("shop", "stock", total, this)));
            this.totals = new Totals(member, this::nanos);
        }

        private long nanos() {
            return TimeUnit.MILLISECONDS.toNanos(now);
        }

        private void start() {
            if (ticking) {
                send(member.join(nanos()));
                after(Member.TICK.toMillis(), this::tick);
            }
        }

        private void tick() {
            if (ticking) {
                if (member.tick(nanos()) instanceof Call due) {
                    send(due);
                }
                after(Member.TICK.toMillis() + random.nextInt(2), this::tick);
            }
        }

        private void send(Call call) {
            if (delay > 0) {
                after(delay, () -> execute(call));
                delay = 0;
                return;
            }
            travel(() -> {
                if (!down && !cutOff) {
                    String answer = execute(call);
                    travel(() -> member.answered(call, answer));
                }
            });
        }

        void load(int wanted) {
            change(() -> callers = wanted);
        }

        void stop() {
            ticking = false;
            replicas.remove(this);
            member.leave();
            after(CALL, () -> send(member.call(nanos())));
            after(CALL + 1000, this::kill);
        }

        void kill() {
            ticking = false;
            replicas.remove(this);
            change(() -> {
                share = 0;
                inUse = 0;
            });
            dead = true;
        }

        private void change(Runnable change) {
            count(change);
            if (inUse > Math.min(share, callers)) {
                after(CALL, () -> count(() -> inUse = 0));
            }
        }

        private void count(Runnable change) {
            running -= inUse;
            allowed -= Math.max(share, inUse);
            change.run();
            inUse = Math.max(inUse, Math.min(share, callers));
            running += inUse;
            allowed += Math.max(share, inUse);
            mostAllowed = Math.max(mostAllowed, allowed);
        }

        @Override
        public void set(int permits) {
            takenInAnOutage += share == 0 && permits == 1 && member.isInOutage(nanos()) ? 1 : 0;
            change(() -> share = dead ? 0 : permits);
        }

        @Override
        public int inUse() {
            return inUse;
        }

        @Override
        public int ceiling() {
            return ceiling;
        }

        @Override
        public int sampleDemand() {
            return Math.min(ceiling, callers > share ? Math.max(callers, 2 * share) : callers);
        }
    }
}
