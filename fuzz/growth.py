"""Give the targets long and deep inputs, which a fuzzer does not make, and see that time is linear.

In a shape, each «stretch» is repeated, and a § in it becomes the number of its turn.
"""

import math
import os
import re
import resource
import signal
import sys
import tempfile
import time
from multiprocessing import get_context

from targets import TARGETS, engine

from webquery import Error

SIZES = (60, 250, 1000, 4000, 16_000, 64_000)
ENOUGH_SECONDS = 0.25
WORST_RATIO = 9
"""Four times the input takes 4 times as long where work is linear, and 16 where it is quadratic."""

RANGE = "SELECT 1 FROM Document d SUCH THAT $s"
RECORD = "SELECT 1 FROM Record r SUCH THAT base = $s"
SHAPES = {
    "ranges": [
        "SELECT «/*»«*/» 1",
        "SELECT «$a§$ »",
        "SELECT «e'\\\\' »",
        "SELECT «a CONTAINS »'b'",
        "SELECT «Document d »",
        "SELECT 1 FROM «Document d SUCH THAT »$s = d",
        "SELECT 1 FROM «Document d§ SUCH THAT $s -> d§, »t",
        "«DEFINE LINK [n§] AS true; »SELECT 1",
        "SELECT 1 FROM Document d SUCH THAT «a || »$s -> d",
        "SELECT 1 FROM Document d SUCH THAT «a = »d",
        RANGE + " SUBMIT(«a§ = 1, »b = 2) d",
        RECORD + " COLUMNS («c§ INTEGER 'a', »z)",
        RANGE + " ->{«9»} d",
        RECORD + " EXPECT «9»",
        RECORD + " WITH (skip = «9»)",
        "SELECT $«9»",
    ],
    "paths": ["->«*»", "->«{1}»", "->«{0}»", "«-> »", "«->|»=", "«->? »", "«(->{0,999}){0}»"],
    "plans": [
        "SELECT «1 + »1",
        "SELECT «NOT »true",
        "SELECT «§, »1",
        "SELECT 1«::INTEGER»",
        "SELECT 1 IN («§, »1)",
        "«SELECT 1 UNION ALL »SELECT 1",
        "SELECT «nothing§, »1",
        RANGE + " -> d WHERE «d.title = '§' OR »true",
        RANGE + " -> d WHERE «d.title CONTAINS '§' AND »true",
        RECORD + " COLUMNS (a INTEGER«[]»)",
    ],
    "uql": [
        "«a, »a",
        "«a »",
        "a«.b»",
        "a«[b]»",
        "a«:not(b)»",
        "a«:first»",
        "«\\61 »",
        "a«/* */»",
        "a« »!",
        "a:nth-child(«9»)",
        "a:nth-child(«9»n+1)",
        "a:nth-child(1« »!)",
        "a:xpath(«(»«)»)",
        "a:xpath(«(:»)",
        "a[b='«x»]",
        "«p§|a, »a",
    ],
    "wacdl": [
        "<wacdl>«<!-- a -->»</wacdl>",
        "<wacdl>«<a>»«</a>»</wacdl>",
        "<wacdl version='«9»'/>",
        "<wacdl «a§='1' »/>",
        "<wacdl>«<target/>»</wacdl>",
    ],
    "areas": ["«BODY:0:null/»", "BODY:«9»:null/", "BODY:0:«a:»", "BODY:0:a« »b", "1|a|«Caaaa/»|"],
    "forms": [
        "«Name§ <input name=a§><br>»",
        "«<input name=a§>»",
        "«<input type=radio name=a value=§> v§ »",
        "«<input type=checkbox name=a§> v§<br>»",
        "«<label for=a§>L§</label><input id=a§ name=a§>»",
        "«<label for=a>L§</label>»<input id=a name=a>",
        "«<label>a »<input name=a>",
        "<select name=a>«<option>§»</select>",
        "«<select name=a§><option>1<option>2</select> to »",
        "«<div>a»<input name=a>",
        "«<fieldset><legend>a</legend><input name=a§>»",
        "«<table><tr><td>a<input name=a§>»",
        "<table>«<tr><td rowspan=999 colspan=999>a<input name=a§>»",
        "<table><tr>«<td>a§»<tr>«<td><input name=a§>»",
        "«word »<input name=a>",
        "«<p>word»<input name=a>",
        "«</form><form>a <input name=a>»",
        "<input name='«aB[»' placeholder='«a »' style='«a:b;»'>",
        "<input name=a size=«9» maxlength=«9» type=number min=«9»><td colspan=«9»>",
        "<select name=a><option>«9»<option>«1,»</select>",
        "<i id=a>«a »</i><input name=a aria-labelledby='«a »'>",
        "<i id=a>«a »</i>«<input name=a§ aria-labelledby=a>»",
    ],
    "grammar": [
        "«words w§ = a, b\n»",
        "words w = «a§, »b",
        "A -> «text »",
        "A -> «text if »",
        "A -> text« »!",
        "«A§ -> text\n»",
        "A -> a:text if «left(a, a), »left(a, a)",
    ],
    "csv": [
        "«a§,»\n«1,»\n",
        "«a,»\n«1,»\n",
        "«,»\n«1,»\n",
        "«a title\n»a,b\n1,2\n",
        "«\n»a,b\n1,2\n",
        "«# a\n»a,b\n1,2\n",
        "a,b\n«1,2\n»«Total,3\n»",
        "a,b\n1,2\n«a note\n»",
        'a,b\n«"»',
        'a,b\n«1,"a\n»',
        'a,b\n«1,"a"b\n»',
        "a,b\n1,«9»\n",
        "a,b\n1,« »x\n",
        "«aB»,b\n1,2\n",
        "«1 »x,b\n1,2\n",
        "a,b\n«a,b\n1,2\n»",
    ],
    "json": [
        "«[»«]»",
        '«{"a":»1«}»',
        '[«{"a§":1},»{}]',
        '{«"a§":1,»"b":1}',
        '{«"a":1,»"b":1}',
        '{«"a§":[{"b":1}],»"b":1}',
        '[{"a":«9»}]',
        '[{"a":1e«9»}]',
        '[{"a":0.«0»1}]',
        '«{"a":1}\n»',
        '[{"a":"«\\\\»"}]',
    ],
    "html": [
        "<table>«<tr><td>§<td>a»",
        "<table><tr>«<th>a»<tr>«<td>1»",
        "<table>«<tr><td rowspan=0>a»",
        "«<table><tr><td>a<td>b<tr><td>»",
        "«<table><tr><td>a<td>b<tr><td>1<td>2</table>»",
        "«<div class=c§><a href=a>a</a><b>b</b></div>»",
        "«<ul><li><a href=a>a</a><li>»",
        "<table><tr><td colspan=«9»>a<tr><td>b",
    ],
    "values": ["«9»", "«1,»", "« »1", "1«*»x", "«§\n»", "«1.234\n»", "«§ u§\n»", "«a»1 May 2020"],
    "dtd": [
        "<!ELEMENT a («b§,»c)>",
        "<!ELEMENT a («b?,»c)>",
        "<!ELEMENT a («b§|»c)*>",
        "<!ELEMENT a «(»b«)»>",
        "«<!ELEMENT a§ (a§0, a§1)>»<!ELEMENT a (a1)>",
        "<!ELEMENT a ANY><!ATTLIST a «b§ CDATA #REQUIRED »>",
        "«<!ENTITY % e§ 'a'>»<!ELEMENT a ANY>",
        "«<!--»",
    ],
    "warc": [
        "«WARC/1.0\r\nWARC-Type: response\r\nContent-Length: 1\r\n\r\na\r\n\r\n»",
        "WARC/1.0\r\n«a: b\r\n»Content-Length: 1\r\n\r\na\r\n\r\n",
        "WARC/1.0\r\nContent-Length: «9»\r\n\r\na",
    ],
}


def written_out(shape, turns):
    def repeat(stretch):
        return "".join(stretch[1].replace("§", str(turn)) for turn in range(turns))

    return re.sub("«(.*?)»", repeat, shape, flags=re.S).encode()


def seconds_for(read, data):
    began = time.process_time()
    try:
        read(data)
    except Error as error:
        str(error)
    return time.process_time() - began


def check(read, shape):
    """Runs in a process of its own, which the system ends if it hangs or swells."""
    resource.setrlimit(resource.RLIMIT_CPU, (10, 11))
    resource.setrlimit(resource.RLIMIT_DATA, (2_000_000_000, 2_000_000_000))
    before = math.inf
    seconds_for(read, written_out(shape, 1))
    for turns in SIZES:
        seconds = seconds_for(read, written_out(shape, turns))
        if seconds > ENOUGH_SECONDS:
            if seconds > WORST_RATIO * before:
                sys.exit(
                    f"{turns:,} turns take {seconds:.1f} s, and a quarter of them {before:.2f}"
                )
            return
        before = seconds


def main():
    os.nice(2)
    faults = 0
    for name in sys.argv[1:] or SHAPES:
        read = TARGETS[name].read
        for shape in SHAPES.get(name, ()):
            seconds_for(read, b"a")  # Children inherit the imports, but could not share DuckDB.
            engine.cache_clear()
            child = get_context("fork").Process(target=check, args=(read, shape))
            child.start()
            child.join()
            if status := child.exitcode:
                faults += 1
                why = signal.strsignal(-status) if status < 0 else "see above"
                print(f"{name}: {shape!r}: {why}\n", flush=True)
        print(f"{name}: {len(SHAPES.get(name, ()))} shapes", flush=True)
    sys.exit(bool(faults))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
