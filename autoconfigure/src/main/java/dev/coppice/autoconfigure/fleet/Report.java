package dev.coppice.autoconfigure.fleet;

import org.jspecify.annotations.Nullable;

/**
 * What a replica tells the script about one limit.
 *
 * @param total the {@code fleet-permits} that it was configured with
 * @param holds the most calls that it can be running, until it has the answer
 * @param need the permits that it could use now
 * @param wish those that it would like to have in hand
 * @param heard when Redis gave the last answer that it has had, or zero
 * @param last whether it is stopping, and has at most one call left
 * @param lists whether the answer should list the replicas
 * @param evicted whether it has ever seen Redis lose the key repeatedly
 */
record Report(
        int total, int holds, int used, int need, int wish, int ceiling, long heard, boolean last, boolean lists,
        boolean evicted, @Nullable TotalOverride override) {

    String json(long now, long heardAt) {
        return "{\"total\":" + total + ",\"holds\":" + holds + ",\"used\":" + used + ",\"need\":" + need
                + ",\"wish\":" + wish + ",\"ceiling\":" + ceiling + ",\"heard\":" + heard + ",\"last\":" + last
                + ",\"lists\":" + lists + ",\"evicted\":" + evicted
                + (override == null ? "" : ",\"override\":" + override.json(now, heardAt)) + "}";
    }
}
