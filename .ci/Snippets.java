import module java.base;

import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles every Java block of some Markdown files. Its arguments are a folder of jars, and then those files. */
final class Snippets {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java *\\R(.*?)^ *```");
    private static final Pattern IMPORT = Pattern.compile("(?m)^ *import [\\w. *]+;");

    /** What cannot stand in a method: a public class, or a method such as main. */
    private static final Pattern MEMBER = Pattern.compile("(?m)^(public|private|static|void) ");

    private static final String IMPORTS = """
            import module java.base;
            import org.diffeo4j.*;
            import org.diffeo4j.blas.*;
            import org.diffeo4j.data.*;
            import org.diffeo4j.evaluation.*;
            import org.diffeo4j.kernel.*;
            import org.diffeo4j.options.*;
            import org.diffeo4j.pde.*;
            import org.diffeo4j.simd.*;
            import org.diffeo4j.spark.*;
            """;

    /** What a block may use without declaring it. They are fields, so it may also declare its own. */
    private static final String VARIABLES = """
            static double[][] x;
            static int[] labels;
            static double[] y, row;
            static Path path;
            static Table table;
            static ClassifierModel model;
            static org.apache.spark.sql.Dataset<org.apache.spark.sql.Row> training, test;
            """;

    public static void main(String[] args) throws IOException {
        List<JavaFileObject> sources = new ArrayList<>();
        for (String page : List.of(args).subList(1, args.length)) {
            String text = Files.readString(Path.of(page));
            for (MatchResult block : BLOCK.matcher(text).results().toList()) {
                int linesBefore = (int) text.substring(0, block.start(1)).lines().count();
                sources.add(source(page, wrap("Snippet" + sources.size(), block.group(1), linesBefore)));
            }
        }
        List<String> options =
                List.of("-cp", classPath(Path.of(args[0])), "-d", args[0] + "/../snippets", "-proc:none");
        if (!ToolProvider.getSystemJavaCompiler().getTask(null, null, null, options, null, sources).call()) {
            System.exit(1);
        }
        System.out.println("compiled " + sources.size() + " Java blocks");
    }

    /** Keeps the code on the lines that it has in its page, so that errors point there. */
    private static String wrap(String name, String code, int linesBefore) {
        String imports = IMPORT.matcher(code).results().map(MatchResult::group).collect(Collectors.joining());
        String body = "\n".repeat(linesBefore) + IMPORT.matcher(code).replaceAll("");
        String opening = (IMPORTS + imports + "class " + name + " {" + VARIABLES).replace('\n', ' ');
        return opening + (MEMBER.matcher(code).find() ? body : "void run() throws Exception {" + body + "}") + "}";
    }

    private static JavaFileObject source(String page, String code) {
        return new SimpleJavaFileObject(Path.of(page).toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return code;
            }
        };
    }

    private static String classPath(Path folder) throws IOException {
        try (Stream<Path> jars = Files.list(folder)) {
            return jars.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        }
    }
}
