package dev.coppice.autoconfigure.fleet;

import java.util.concurrent.TimeUnit;

/** An operator's total for the whole fleet. A total of zero takes an earlier one back. */
sealed interface TotalOverride {

    int total();

    /** For a report at {@code now}, when the last call that was answered was made at {@code heardAt}. */
    String json(long now, long heardAt);

    /** One that Redis has yet to hear of, and dates by its age. With a lifetime of 0 ms it does not expire. */
    record Asked(int total, long lasts, long askedAtNanos) implements TotalOverride {

        long age(long now) {
            return TimeUnit.NANOSECONDS.toMillis(Math.max(0, now - askedAtNanos));
        }

        @Override
        public String json(long now, long heardAt) {
            return "{\"total\":" + total + ",\"lasts\":" + lasts + ",\"age\":" + age(now)
                    + ",\"since\":" + TimeUnit.NANOSECONDS.toMillis(askedAtNanos - heardAt) + "}";
        }
    }

    /** One with times in milliseconds by Redis's clock. Both are zero if there has been none. */
    record Dated(int total, long at, long ends) implements TotalOverride {

        boolean appliesAt(long time) {
            return total > 0 && (ends == 0 || time < ends);
        }

        @Override
        public String json(long now, long heardAt) {
            return "{\"total\":" + total + ",\"at\":" + at + ",\"ends\":" + ends + "}";
        }
    }
}
