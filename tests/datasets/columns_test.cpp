#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "datasets/records.hpp"
#include "tests/datasets/reading.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

struct ColumnCase {
  std::vector<std::string> cells;
  std::string expected;
  char separator = ',';
  InputOptions options = {};
};

// The column's values in JSON, then any error or note.
std::string read_column(const ColumnCase& column) {
  std::string table = std::string("id") + column.separator + "v\n";
  for (const std::string& cell : column.cells)
    table += std::string("x") + column.separator + '"' + cell + "\"\n";
  const ReadOutcome outcome = read_saved("a.csv", table, column.options);
  std::string values;
  for (std::string_view rest = outcome.records; !rest.empty();) {
    const std::string_view value = take_line(rest).substr(std::string_view(R"({"id":"x","v":)").size());
    values.append(values.empty() ? "" : " ").append(value.substr(0, value.size() - 1));
  }
  return values + outcome.errors + outcome.notes;
}

}  // namespace

TEST_CASE("A column's numbers and dates are read in their usual spellings", "[datasets]") {
  for (const ColumnCase& column : std::vector<ColumnCase>{
           {{"12", "-7.25", "+3", ".5", "1.5E+03"}, "12 -7.25 3 0.5 1.5E+03"},
           {{"1,234.5", "$5", "(6)", "−7", "1'000"}, "1234.5 5 -6 -7 1000"},
           {{"1.234,5", "2,5 €", "1 000"}, "1234.5 2.5 1000", ';'},
           {{"1.234"}, "1.234"},
           {{"1.234"}, "1234", ';', {.decimal_mark = DecimalMark::kComma}},
           {{"1", "", "N/A", "NULL", "-", "#N/A"}, "1 null null null null null"},
           {{"TRUE", "false"}, "true false"},
           {{"2024-03-15", "2024/3/5", "15.03.2024"}, R"("2024-03-15" "2024-03-05" "2024-03-15")"},
           {{"5 Mar 2024", "March 5th, 2024", "05-Mar-24"}, R"("2024-03-05" "2024-03-05" "2024-03-05")"},
           {{"01/02/2024", "15/03/2024"}, R"("2024-02-01" "2024-03-15")"},
           {{"01/02/2024", "3/15/2024 2:05 PM"}, R"("2024-01-02" "2024-03-15T14:05:00")"},
           {{"01/02/2024"}, R"("2024-01-02")", ',', {.date_order = DateOrder::kMonthFirst}},
           {{"2024-03-15 10:30:00+01"}, R"("2024-03-15T10:30:00+01:00")"},
           {{"007", "+4930123456", "12E45", "1.2.10", "N/A"},
            R"("007" "+4930123456" "12E45" "1.2.10" "N/A")"}}) {
    CHECK(read_column(column) == column.expected);
  }
}

TEST_CASE("A column that could be read in two ways is refused, or the choice is told", "[datasets]") {
  for (const ColumnCase& column : std::vector<ColumnCase>{
           {{"01/02/2024"}, "[01/02/2024] in column [v] on line 2 could have its day or its month first"},
           {{"5", "1.234"}, "[1.234] in column [v] on line 3 could have a decimal mark", ';'},
           {{"1,234"}, "was read as thousands; --decimal comma"},
           {{"1", "2", "about 3"}, "column [v] was read as text, because of [about 3] on line 4"}}) {
    CHECK_THAT(read_column(column), ContainsSubstring(column.expected));
  }
}

}  // namespace warpdex::testing
