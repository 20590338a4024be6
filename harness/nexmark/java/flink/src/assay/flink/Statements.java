// Splits a SQL script into its statements.
package assay.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

final class Statements {
    private static final Pattern TOKEN =
            Pattern.compile("(?s)'[^']*'|`[^`]*`|\"[^\"]*\"|/\\*\\+.*?\\*/|(?<comment>--[^\n]*|/\\*.*?\\*/)|.");
    /** Such a statement set is one statement, although it has semicolons inside. */
    private static final Pattern OPEN_SET =
            Pattern.compile("(?is)(EXECUTE|EXPLAIN)\\b[^;']*\\bSTATEMENT\\s+SET\\s+BEGIN\\b(?!.*;\\s*END$).*");
    private static final Pattern QUERY = Pattern.compile("(?i)[(\\s]*(SELECT|WITH|VALUES|TABLE)\\b");

    private Statements() {}

    /** Without comments, other than hints. The last statement needs no semicolon. */
    static List<String> split(String script) {
        List<String> statements = new ArrayList<>();
        StringBuilder pending = new StringBuilder();
        for (Matcher token = TOKEN.matcher(script); token.find();) {
            if (token.group().equals(";") && !OPEN_SET.matcher(pending.toString().strip()).matches()) {
                statements.add(pending.toString().strip());
                pending.setLength(0);
            } else {
                pending.append(token.group("comment") == null ? token.group() : " ");
            }
        }
        statements.add(pending.toString().strip());
        statements.removeIf(String::isEmpty);
        return statements;
    }

    static boolean isQuery(String statement) {
        return QUERY.matcher(statement).lookingAt();
    }
}
