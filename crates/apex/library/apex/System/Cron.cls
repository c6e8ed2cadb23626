// A schedule: seconds, minutes, hours, day of the month, month, day of the week, and perhaps a year.
public class Cron {
    static final List<String> MONTHS = 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' ');
    static final List<String> DAYS = 'SUN MON TUE WED THU FRI SAT'.split(' ');

    // When it next fires, in the user's time zone.
    public static Datetime next(String expression) {
        List<String> parts = expression.trim().toUpperCase().split('\\s+');
        if (parts.size() < 6) {
            throw new StringException('Unexpected end of expression.');
        }
        if (!parts[0].isNumeric() || !parts[1].isNumeric()) {
            throw new StringException('Seconds and minutes must be specified as integers: ' + expression);
        } else if (parts[3] == '?' && parts[5] == '?') {
            throw new StringException('\'?\' can only be specified for Day-of-Month -OR- Day-of-Week.');
        } else if (parts[3] != '?' && parts[5] != '?') {
            throw new StringException('Support for specifying both a day-of-week AND a day-of-month parameter is not implemented.');
        }
        Datetime now = Datetime.now();
        for (Integer year : values(parts.size() > 6 ? parts[6] : '*', 1970, 2199, null)) {
            for (Integer month : year < now.year() ? new Set<Integer>() : values(parts[4], 1, 12, MONTHS)) {
                Date first = Date.newInstance(year, month, 1);
                for (Integer day : parts[3] == '?' ? byWeekday(parts[5], first) : byDate(parts[3], first)) {
                    Boolean isToCome = day >= 1 && day <= lengthOf(first) && first.addDays(day - 1) >= now.date();
                    Datetime moment = isToCome ? firstOn(first.addDays(day - 1), parts, now) : null;
                    if (moment != null) {
                        return moment;
                    }
                }
            }
        }
        throw new AsyncException('Based on configured schedule, the given trigger will never fire.');
    }

    static Integer lengthOf(Date month) {
        return Date.daysInMonth(month.year(), month.month());
    }

    // Sunday is 1.
    static Integer weekday(Date first, Integer day) {
        return first.addDays(day - 1).daysSinceSunday() + 1;
    }

    // `L` is the last day, `L-2` two days before it, and `15W` the weekday of that month nearest the 15th.
    static Set<Integer> byDate(String part, Date first) {
        if (!part.startsWith('L') && !part.endsWith('W')) {
            return values(part, 1, 31, null);
        }
        String named = part.removeEnd('W');
        Integer last = lengthOf(first);
        Integer day = named == 'L' ? last : named.startsWith('L-') ? last - numberOf(named.substring(2), 1, 30, null) : numberOf(named, 1, 31, null);
        if (part.endsWith('W') && day <= last && weekday(first, day) == 7) {
            day += day == 1 ? 2 : -1;
        } else if (part.endsWith('W') && day <= last && weekday(first, day) == 1) {
            day += day == last ? -2 : 1;
        }
        return new Set<Integer>{ day };
    }

    // `FRI#2` is the month's second Friday, `6L` its last, and `L` alone is Saturday.
    static Set<Integer> byWeekday(String part, Date first) {
        Set<Integer> weekdays = values(part == 'L' ? 'SAT' : part.substringBefore('#').removeEnd('L'), 1, 7, DAYS), days = new Set<Integer>();
        Integer week = part.contains('#') ? numberOf(part.substringAfter('#'), 1, 5, null) : null;
        for (Integer day = part != 'L' && part.endsWith('L') ? lengthOf(first) - 6 : 1; day <= lengthOf(first); day++) {
            if (weekdays.contains(weekday(first, day)) && (week == null || week == (day + 6) / 7)) {
                days.add(day);
            }
        }
        return days;
    }

    static Datetime firstOn(Date day, List<String> parts, Datetime now) {
        for (Integer hour : values(parts[2], 0, 23, null)) {
            for (Integer minute : values(parts[1], 0, 59, null)) {
                for (Integer second : values(parts[0], 0, 59, null)) {
                    Datetime moment = Datetime.newInstance(day.year(), day.month(), day.day(), hour, minute, second);
                    if (moment > now) {
                        return moment;
                    }
                }
            }
        }
        return null;
    }

    // In rising order. A range may wrap around, as `FRI-MON` does.
    static Set<Integer> values(String part, Integer least, Integer most, List<String> names) {
        List<Integer> found = new List<Integer>();
        Integer count = most - least + 1;
        for (String item : part.split(',')) {
            List<String> span = item.substringBefore('/').split('-');
            Boolean isAll = span[0] == '*' || span[0] == '';
            Integer first = isAll ? least : numberOf(span[0], least, most, names);
            Integer last = span.size() > 1 ? numberOf(span[1], least, most, names) : isAll || item.contains('/') ? most : first;
            Integer step = item.contains('/') ? Math.max(1, numberOf(item.substringAfter('/'), 0, most, null)) : 1;
            for (Integer each = first; each <= (last < first ? last + count : last); each += step) {
                found.add(each > most ? each - count : each);
            }
        }
        found.sort();
        return new Set<Integer>(found);
    }

    static Integer numberOf(String word, Integer least, Integer most, List<String> names) {
        Integer found = word.isNumeric() && word.length() < 5 ? Integer.valueOf(word) : names?.contains(word) == true ? names.indexOf(word) + 1 : -1;
        if (found < least || found > most) {
            throw new StringException('Illegal cron expression: ' + word + ' is not between ' + least + ' and ' + most);
        }
        return found;
    }
}
