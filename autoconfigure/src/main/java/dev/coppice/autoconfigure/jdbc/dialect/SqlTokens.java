package dev.coppice.autoconfigure.jdbc.dialect;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Splits SQL into its names, in lower case, and its symbols. Comments and the text of literals are left out. */
final class SqlTokens {

    /** Stands for text that cannot be read: a dollar-quoted string, or a comment that MySQL executes. */
    static final String OPAQUE = "$";

    private final String sql;
    private final boolean mySql;
    private final List<String> tokens = new ArrayList<>();
    private int at;

    private SqlTokens(String sql, boolean mySql) {
        this.sql = sql;
        this.mySql = mySql;
    }

    /** With {@code mySql}, a backslash escapes a quote, and {@code #} starts a comment. */
    static List<String> of(String sql, boolean mySql) {
        SqlTokens reader = new SqlTokens(sql, mySql);
        while (reader.at < sql.length()) {
            reader.readOne();
        }
        return reader.tokens;
    }

    /** Returns false for a symbol, a literal or a number. */
    static boolean isName(String token) {
        return !token.isEmpty() && isInName(token.charAt(0)) && !token.chars().allMatch(Character::isDigit);
    }

    private void readOne() {
        char first = sql.charAt(at);
        if (first == '\'') {
            skipQuoted();
            tokens.add("'");
        } else if (sql.startsWith("--", at) || (mySql && first == '#')) {
            skipPast("\n");
        } else if (sql.startsWith("/*", at)) {
            if (sql.startsWith("/*!", at) || sql.startsWith("/*M!", at)) {
                tokens.add(OPAQUE);
            }
            skipPast("*/");
        } else if (isInName(first)) {
            readName();
        } else {
            if (!Character.isWhitespace(first) && first != '{') {
                tokens.add(String.valueOf(first));
            }
            at++;
        }
    }

    /** A qualified name is one token, and a quoted one keeps its quotes. */
    private void readName() {
        int start = at;
        while (at < sql.length() && isInName(sql.charAt(at))) {
            if (sql.charAt(at) == '"' || sql.charAt(at) == '`') {
                skipQuoted();
            } else {
                at++;
            }
        }
        String name = sql.substring(start, at).toLowerCase(Locale.ROOT);
        tokens.add(name.startsWith("$") && name.lastIndexOf('$') > 0 ? OPAQUE : name);
    }

    private static boolean isInName(char next) {
        return Character.isLetterOrDigit(next) || "_.$\"`".indexOf(next) >= 0;
    }

    private void skipQuoted() {
        char quote = sql.charAt(at++);
        while (at < sql.length() && sql.charAt(at) != quote) {
            at += mySql && sql.charAt(at) == '\\' ? 2 : 1;
        }
        at = Math.min(at + 1, sql.length());
    }

    private void skipPast(String end) {
        int found = sql.indexOf(end, at + 1);
        at = found < 0 ? sql.length() : found + end.length();
    }
}
