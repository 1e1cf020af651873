package dev.coppice.autoconfigure.jdbc.dialect;

import java.util.Set;
import org.springframework.util.StringUtils;

/** The words of SQL that decide a statement's {@link SqlTraits}. Any other function or statement may do anything. */
final class SqlWords {

    /** These start a statement that only reads. */
    static final Set<String> QUERIES = words("desc describe explain fetch select show table values with");

    /** These start a statement that writes, and leaves the session alone. */
    static final Set<String> WRITES = words("""
            alter analyze comment commit copy create delete drop grant insert load merge notify refresh release replace
            revoke rollback savepoint truncate update upsert vacuum
            """);

    /** After {@code create} or {@code alter}, these mean that it changes the session after all. */
    static final Set<String> OF_THE_SESSION = words("global local session temp temporary");

    /** After {@code set}, these mean that it may also write or commit. */
    static final Set<String> SETS_THAT_WRITE = words("autocommit default global password persist statement");

    /** In a query, these mean that it writes. */
    static final Set<String> WRITING_CLAUSES = words("create delete exec execute insert into merge update");

    /** After these, a name with parentheses is a table with its columns, or a type. */
    static final Set<String> BEFORE_NAMES = words("as copy into recursive references table with");

    /** Functions that take a lock or change a setting until the session ends. */
    static final Set<String> SESSION_FUNCTIONS = words("""
            get_lock pg_advisory_lock pg_advisory_lock_shared pg_try_advisory_lock pg_try_advisory_lock_shared
            set_config
            """);

    /** Keywords and types that parentheses may follow. */
    static final Set<String> KEYWORDS = words("""
            against all and any apply array as asc bernoulli between binary bit by case char character conflict cross
            cube datetime decimal desc distinct else except exists filter first float from group grouping
            having ilike in index int intersect interval is join key lateral like limit match materialized minus nchar
            next not number numeric nvarchar offset on or order over partition returning rollup row select set sets
            some system table tablesample then time timestamp timestamptz top union using value values varbinary
            varchar varchar2 varying vector when where with within zone
            """);

    /** Built-in functions that leave nothing behind, or only a gap in a sequence. */
    static final Set<String> HARMLESS_FUNCTIONS = words("""
            abs age array_agg array_append array_cat array_contains array_length array_position array_remove
            array_to_json array_to_string ascii avg bit_and bit_length bit_or bool_and bool_or btrim cardinality cast
            ceil ceiling char_length character_length charindex chr clock_timestamp coalesce concat concat_ws
            connection_id convert convert_tz count count_big cume_dist curdate current_database current_date
            current_schema current_setting current_time current_timestamp current_user currval curtime database date
            date_add date_format date_part date_sub date_trunc dateadd datediff datepart day dayofmonth dayofweek
            decode dense_rank encode every exp extract field find_in_set first_value floor format found_rows
            from_unixtime gen_random_uuid generate_series getdate greatest group_concat hashtext hex hour if ifnull
            iif initcap instr is_free_lock is_used_lock isnull json_agg json_array json_array_elements json_arrayagg
            json_build_array json_build_object json_contains json_exists json_extract json_object json_object_agg
            json_objectagg json_query json_table json_unquote json_value jsonb_agg jsonb_array_elements
            jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each
            jsonb_each_text jsonb_exists jsonb_extract_path jsonb_extract_path_text jsonb_object_agg jsonb_path_exists
            jsonb_path_query jsonb_set lag last_insert_id last_value lastval lcase lead least left len length listagg
            ln localtimestamp locate log lower lpad ltrim make_interval max md5 min minute mod mode month nextval now
            nth_value ntile nullif nvl octet_length overlay percent_rank percentile_cont percentile_disc
            pg_advisory_unlock pg_advisory_unlock_all pg_advisory_unlock_shared pg_advisory_xact_lock
            pg_advisory_xact_lock_shared pg_backend_pid pg_is_in_recovery pg_sleep pg_sleep_for pg_sleep_until
            pg_try_advisory_xact_lock pg_try_advisory_xact_lock_shared plainto_tsquery position pow power rand random
            rank regexp_like regexp_match regexp_matches regexp_replace regexp_substr release_all_locks release_lock
            repeat replace reverse right round row_number row_to_json rpad rtrim scope_identity second sign similarity
            sleep split_part sqrt st_contains st_distance st_dwithin st_intersects st_makepoint st_setsrid starts_with
            stddev str_to_date string_agg string_to_array strpos substr substring sum sysdate system_range
            timestampadd timestampdiff timezone to_char to_date to_json to_jsonb to_number to_timestamp to_tsquery
            to_tsvector translate trim trunc truncate ts_rank ucase unaccent unhex unix_timestamp unnest upper
            utc_timestamp uuid variance version websearch_to_tsquery year
            """);

    private SqlWords() {}

    private static Set<String> words(String text) {
        return Set.of(StringUtils.tokenizeToStringArray(text, " \n"));
    }
}
