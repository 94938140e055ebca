% Invented data for staff.pl.

person(ada_a). person(ben_a). person(cleo_a). person(dev_a). person(eva_a). person(finn_a).
person(gus_a). person(hana_a). person(ivo_a). person(june_a). person(kai_a). person(lena_a).
person(milo_a). person(nora_a). person(omar_a). person(pia_a). person(quin_a). person(rosa_a).
person(sam_a). person(tess_a). person(ada_b). person(ben_b). person(cleo_b). person(dev_b).
person(eva_b). person(finn_b). person(gus_b). person(hana_b). person(ivo_b). person(june_b).
person(kai_b). person(lena_b). person(milo_b). person(nora_b). person(omar_b). person(pia_b).
person(quin_b). person(rosa_b). person(sam_b). person(tess_b). person(ada_c). person(ben_c).
person(cleo_c). person(dev_c). person(eva_c). person(finn_c). person(gus_c). person(hana_c).
person(ivo_c). person(june_c). person(kai_c). person(lena_c). person(milo_c). person(nora_c).
person(omar_c). person(pia_c). person(quin_c). person(rosa_c). person(sam_c). person(tess_c).

team(ada_a, data). team(ben_a, infra). team(cleo_a, billing). team(dev_a, search).
team(eva_a, web). team(finn_a, core). team(gus_a, billing). team(hana_a, billing).
team(ivo_a, ads). team(june_a, search). team(kai_a, infra). team(lena_a, ads).
team(milo_a, data). team(nora_a, mobile). team(omar_a, infra). team(pia_a, core).
team(quin_a, billing). team(rosa_a, infra). team(sam_a, data). team(tess_a, ads).
team(ada_b, infra). team(ben_b, infra). team(cleo_b, data). team(dev_b, core).
team(eva_b, infra). team(finn_b, infra). team(gus_b, mobile). team(hana_b, billing).
team(ivo_b, mobile). team(june_b, search). team(kai_b, data). team(lena_b, core).
team(milo_b, data). team(nora_b, web). team(omar_b, infra). team(pia_b, billing).
team(quin_b, infra). team(rosa_b, ads). team(sam_b, infra). team(tess_b, infra).
team(ada_c, data). team(ben_c, search). team(cleo_c, search). team(dev_c, infra).
team(eva_c, search). team(finn_c, web). team(gus_c, core). team(hana_c, data).
team(ivo_c, infra). team(june_c, infra). team(kai_c, ads). team(lena_c, billing).
team(milo_c, ads). team(nora_c, web). team(omar_c, infra). team(pia_c, web).
team(quin_c, mobile). team(rosa_c, core). team(sam_c, data). team(tess_c, billing).

years(ada_a, 6). years(ben_a, 14). years(cleo_a, 3). years(dev_a, 10). years(eva_a, 10).
years(finn_a, 7). years(gus_a, 4). years(hana_a, 2). years(ivo_a, 5). years(june_a, 6).
years(kai_a, 11). years(lena_a, 9). years(milo_a, 5). years(nora_a, 10). years(omar_a, 8).
years(pia_a, 3). years(quin_a, 14). years(rosa_a, 5). years(sam_a, 1). years(tess_a, 13).
years(ada_b, 0). years(ben_b, 11). years(cleo_b, 3). years(dev_b, 4). years(eva_b, 12).
years(finn_b, 9). years(gus_b, 9). years(hana_b, 13). years(ivo_b, 3). years(june_b, 1).
years(kai_b, 5). years(lena_b, 14). years(milo_b, 2). years(nora_b, 4). years(omar_b, 7).
years(pia_b, 0). years(quin_b, 0). years(rosa_b, 5). years(sam_b, 11). years(tess_b, 1).
years(ada_c, 14). years(ben_c, 4). years(cleo_c, 11). years(dev_c, 10). years(eva_c, 5).
years(finn_c, 0). years(gus_c, 5). years(hana_c, 4). years(ivo_c, 5). years(june_c, 2).
years(kai_c, 12). years(lena_c, 10). years(milo_c, 6). years(nora_c, 13). years(omar_c, 13).
years(pia_c, 9). years(quin_c, 10). years(rosa_c, 13). years(sam_c, 1). years(tess_c, 4).

knows(ada_a, ml). knows(ada_a, sql). knows(ben_a, prolog). knows(ben_a, go).
knows(cleo_a, prolog). knows(cleo_a, ml). knows(dev_a, java). knows(dev_a, sql).
knows(eva_a, c). knows(eva_a, java). knows(finn_a, c). knows(finn_a, ml).
knows(gus_a, java). knows(gus_a, sql). knows(hana_a, python). knows(hana_a, java).
knows(ivo_a, go). knows(ivo_a, ml). knows(june_a, ml). knows(june_a, sql).
knows(kai_a, ml). knows(kai_a, c). knows(lena_a, c). knows(lena_a, sql).
knows(milo_a, c). knows(milo_a, python). knows(nora_a, java). knows(nora_a, prolog).
knows(omar_a, java). knows(omar_a, prolog). knows(pia_a, c). knows(pia_a, prolog).
knows(quin_a, sql). knows(quin_a, prolog). knows(rosa_a, ml). knows(rosa_a, java).
knows(sam_a, c). knows(sam_a, sql). knows(tess_a, prolog). knows(tess_a, rust).
knows(ada_b, rust). knows(ada_b, python). knows(ben_b, ml). knows(ben_b, sql).
knows(cleo_b, ml). knows(cleo_b, go). knows(dev_b, sql). knows(dev_b, ml).
knows(eva_b, sql). knows(eva_b, c). knows(finn_b, ml). knows(finn_b, sql).
knows(gus_b, sql). knows(gus_b, go). knows(hana_b, rust). knows(hana_b, sql).
knows(ivo_b, ml). knows(ivo_b, sql). knows(june_b, ml). knows(june_b, c).
knows(kai_b, c). knows(kai_b, java). knows(lena_b, prolog). knows(lena_b, go).
knows(milo_b, ml). knows(milo_b, rust). knows(nora_b, ml). knows(nora_b, sql).
knows(omar_b, prolog). knows(omar_b, go). knows(pia_b, python). knows(pia_b, c).
knows(quin_b, python). knows(quin_b, prolog). knows(rosa_b, go). knows(rosa_b, prolog).
knows(sam_b, rust). knows(sam_b, python). knows(tess_b, c). knows(tess_b, ml).
knows(ada_c, rust). knows(ada_c, c). knows(ben_c, rust). knows(ben_c, go).
knows(cleo_c, java). knows(cleo_c, sql). knows(dev_c, prolog). knows(dev_c, python).
knows(eva_c, sql). knows(eva_c, rust). knows(finn_c, python). knows(finn_c, rust).
knows(gus_c, rust). knows(gus_c, prolog). knows(hana_c, ml). knows(hana_c, python).
knows(ivo_c, prolog). knows(ivo_c, java). knows(june_c, rust). knows(june_c, ml).
knows(kai_c, go). knows(kai_c, rust). knows(lena_c, prolog). knows(lena_c, python).
knows(milo_c, ml). knows(milo_c, c). knows(nora_c, rust). knows(nora_c, prolog).
knows(omar_c, java). knows(omar_c, rust). knows(pia_c, prolog). knows(pia_c, python).
knows(quin_c, c). knows(quin_c, rust). knows(rosa_c, java). knows(rosa_c, python).
knows(sam_c, sql). knows(sam_c, prolog). knows(tess_c, sql). knows(tess_c, python).

on_leave(finn_b). on_leave(tess_c). on_leave(eva_b). on_leave(nora_a). on_leave(lena_c).

rare(prolog). rare(ml).
