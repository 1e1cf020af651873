package dev.coppice.autoconfigure.jdbc.dialect;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** What a statement may do, as far as its text shows. When in doubt, it may. */
public final class SqlTraits {

    public static final SqlTraits NONE = new SqlTraits(EnumSet.noneOf(Trait.class));

    private static final int LONGEST_CACHED = 16_384;
    private static final ConcurrentLruCache<String, SqlTraits> CACHE = new ConcurrentLruCache<>(512, SqlTraits::read);

    private final EnumSet<Trait> traits;

    private SqlTraits(EnumSet<Trait> traits) {
        this.traits = traits;
    }

    /** The driver is left to refuse a statement that is null. */
    public static SqlTraits of(@Nullable String sql) {
        if (sql == null) {
            return NONE;
        }
        return sql.length() > LONGEST_CACHED ? read(sql) : CACHE.get(sql);
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Returns the traits of a batch of both. */
    public SqlTraits and(SqlTraits other) {
        EnumSet<Trait> both = EnumSet.copyOf(traits);
        return both.addAll(other.traits) ? new SqlTraits(both) : this;
    }

    /** Text that databases would read differently is read in both ways. */
    private static SqlTraits read(String sql) {
        EnumSet<Trait> found = EnumSet.noneOf(Trait.class);
        addStatements(SqlTokens.of(sql, false), found);
        if (sql.contains("\\") || sql.contains("#")) {
            addStatements(SqlTokens.of(sql, true), found);
        }
        return new SqlTraits(found);
    }

    private static void addStatements(List<String> tokens, Set<Trait> found) {
        for (int start = 0, end; start < tokens.size(); start = end + 1) {
            int length = tokens.subList(start, tokens.size()).indexOf(";");
            end = length < 0 ? tokens.size() : start + length;
            List<String> statement = tokens.subList(start, end).stream().dropWhile("("::equals).toList();
            if (!statement.isEmpty()) {
                found.addAll(ofCommand(statement.getFirst(), statement.size() > 1 ? statement.get(1) : ""));
                addClauses(statement, found);
            }
        }
    }

    private static Set<Trait> ofCommand(String first, String second) {
        if (SqlWords.QUERIES.contains(first)) {
            return Set.of();
        }
        if (SqlWords.WRITES.contains(first)) {
            return (first.equals("create") || first.equals("alter")) && SqlWords.OF_THE_SESSION.contains(second)
                    ? Set.of(Trait.WRITES, Trait.CHANGES_SESSION) : Set.of(Trait.WRITES);
        }
        return switch (first) {
            case "set" -> switch (second) {
                case "transaction", "constraints" -> Set.of();
                case "local" -> Set.of(Trait.SETS_LOCALLY);
                default -> SqlWords.SETS_THAT_WRITE.contains(second)
                        ? Set.of(Trait.WRITES, Trait.CHANGES_SESSION) : Set.of(Trait.CHANGES_SESSION);
            };
            case "?" -> Set.of(Trait.WRITES, Trait.CALLS_FUNCTION, Trait.BEGINS_TRANSACTION); // As in {? = call f}.
            case "lock" -> Set.of(Trait.SETS_LOCALLY);
            case "listen", "reset", "use" -> Set.of(Trait.CHANGES_SESSION);
            default -> Set.of(Trait.WRITES, Trait.CHANGES_SESSION, Trait.BEGINS_TRANSACTION);
        };
    }

    private static void addClauses(List<String> tokens, Set<Trait> found) {
        for (int at = 1; at < tokens.size(); at++) {
            String token = tokens.get(at);
            String before = tokens.get(at - 1);
            if (SqlWords.WRITING_CLAUSES.contains(token) && !before.equals("for") && !before.equals("key")) {
                found.add(Trait.WRITES);
            } else if (token.equals(SqlTokens.OPAQUE)) {
                found.addAll(Set.of(Trait.WRITES, Trait.CALLS_FUNCTION));
            } else if (token.equals("(") && at > 1 && !SqlWords.BEFORE_NAMES.contains(tokens.get(at - 2))) {
                found.addAll(ofFunction(before.replace("pg_catalog.", ""), tokens.subList(at, tokens.size())));
            }
        }
    }

    private static Set<Trait> ofFunction(String name, List<String> rest) {
        if (SqlWords.SESSION_FUNCTIONS.contains(name)) {
            return name.equals("set_config") && lastArgument(rest).equals("true")
                    ? Set.of() : Set.of(Trait.CHANGES_SESSION);
        }
        return SqlTokens.isName(name) && !SqlWords.KEYWORDS.contains(name)
                && !SqlWords.HARMLESS_FUNCTIONS.contains(name) ? Set.of(Trait.WRITES, Trait.CALLS_FUNCTION) : Set.of();
    }

    /** Returns the token before the parenthesis that closes the first. */
    private static String lastArgument(List<String> tokens) {
        int depth = 0;
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.get(at).equals("(")) {
                depth++;
            } else if (tokens.get(at).equals(")") && --depth == 0) {
                return tokens.get(at - 1);
            }
        }
        return "";
    }

    /** Something that a statement may do. */
    public enum Trait {
        WRITES,
        /** It takes a lock or changes a setting, and that outlives its transaction. */
        CHANGES_SESSION,
        /** It does so on some databases. On others that ends with the transaction. */
        SETS_LOCALLY,
        /** It calls a function that is not known, and may change the session. */
        CALLS_FUNCTION,
        /** It begins a transaction of which JDBC does not know, as a procedure can. */
        BEGINS_TRANSACTION
    }
}
