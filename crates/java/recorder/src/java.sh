#!/bin/sh
# Stands in for `java`, to give it wavestep's options as arguments. It does what `Options::arguments` does.

# Takes the text in $2 out of the variable that $1 names, since a JVM would announce it.
take_out() {
    eval "wavestep_value=\${$1-}"
    case $wavestep_value in
        "$2") unset "$1" ;;
        *"$2"*) eval "$1=\${wavestep_value%%\"\$2\"*}\${wavestep_value#*\"\$2\"}" ;;
    esac
}
take_out JAVA_TOOL_OPTIONS @TOOL_OPTIONS@
take_out JDK_JAVA_OPTIONS @LAUNCHER_OPTIONS@

# Each argument moves from the front of the list to its end. Only those before the main class are changed.
wavestep_next=option
for wavestep_argument do
    shift
    case $wavestep_next in
        value) wavestep_next=option ;;
        option)
            case $wavestep_argument in
                @OPTIONS_WITH_VALUE@) wavestep_next=value ;;
                @SHARING_OPTIONS@) continue ;;
                -Xss[1-9]*)
                    wavestep_size=${wavestep_argument#-Xss}
                    wavestep_count=${wavestep_size%%[!0-9]*}
                    case ${wavestep_size#"$wavestep_count"} in
                        [kK]) wavestep_count=$((wavestep_count << 10)) ;;
                        [mM]) wavestep_count=$((wavestep_count << 20)) ;;
                        [gG]) wavestep_count=$((wavestep_count << 30)) ;;
                    esac
                    wavestep_count=$((wavestep_count * @STACK_FACTOR@))
                    wavestep_argument=-Xss$((wavestep_count < @LARGEST_STACK@ ? wavestep_count : @LARGEST_STACK@))
                    ;;
                -* | @*) ;;
                *) wavestep_next=program ;;
            esac
            ;;
    esac
    set -- "$@" "$wavestep_argument"
done
exec @JAVA@ @OPTIONS@ "$@"
