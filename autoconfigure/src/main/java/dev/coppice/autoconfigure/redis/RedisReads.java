package dev.coppice.autoconfigure.redis;

import dev.coppice.spi.InterruptRule;
import java.util.List;
import java.util.regex.Pattern;

/** Knows a read by the name of the client's method. Anything else may write, or take a lock, and is left to end. */
final class RedisReads implements InterruptRule {

    private static final Pattern READ = Pattern.compile("m?get|get(range|bit)|strlen|bit(count|pos)|exists|type|p?ttl"
            + "|keys|[hsz]?scan|randomkey|dump|ping|time|info|dbsize|pfcount|geo(dist|hash|pos|search)"
            + "|h(m?get|getall|exists|keys|vals|(str)?len|randfield|p?ttl)|l(len|range|index|pos)"
            + "|s(card|members|m?ismember|randmember|diff|inter|union)"
            + "|z(card|(lex)?count|m?score|(rev)?rank|(rev)?range(?!store)\\w*|randmember)"
            + "|x(len|(rev)?range|read|info\\w*|pending)"
            // Redisson's names:
            + "|size|is(exists|empty|locked)|contains\\w*|get(all|ordefault)|readall\\w*|remaintimetolive",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern CLIENT =
            Pattern.compile("(io\\.lettuce|redis\\.clients|org\\.redisson|org\\.springframework\\.data\\.redis)\\..*");
    /** The classes whose methods are named after commands. Lettuce's own are in a proxy. */
    private static final Pattern COMMANDS = Pattern.compile(".*\\.(\\$Proxy\\d+|(Lettuce|Jedis)\\w+Commands"
            + "|(Unified)?Jedis|Redisson(?!Object$|Commands$)[A-Z]\\w+)");

    static boolean isRead(String method) {
        return READ.matcher(method).matches();
    }

    @Override
    public Verdict judge(List<StackTraceElement> stack) {
        if (!CLIENT.matcher(stack.getFirst().getClassName()).matches()) {
            return Verdict.ABSTAIN;
        }
        return stack.stream()
                .filter(frame -> COMMANDS.matcher(frame.getClassName()).matches()
                        && !frame.getMethodName().startsWith("lambda$") && !frame.getMethodName().startsWith("execute"))
                .findFirst().filter(command -> isRead(command.getMethodName())).isPresent()
                ? Verdict.INTERRUPT : Verdict.LEAVE;
    }
}
